//! The shared cache, against small stores on loopback. `tools/build/remote` uses a real one.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use super::BUILD;
use super::cache::permuted;

#[derive(Default)]
struct Store {
    objects: HashMap<String, Vec<u8>>,
    /// Each request's line and headers, in lower case.
    requests: Vec<String>,
    /// Sent in place of every answer.
    fixed: Option<String>,
}

/// Returns the store and the address at which it is served.
fn serve(fixed: Option<String>) -> (Arc<Mutex<Store>>, String) {
    let (store, listener) =
        (Arc::new(Mutex::new(Store { fixed, ..Store::default() })), TcpListener::bind("127.0.0.1:0").unwrap());
    let (shared, address) = (Arc::clone(&store), format!("http://{}", listener.local_addr().unwrap()));
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| answer(&stream, &shared)));
    (store, address)
}

fn answer(mut stream: &TcpStream, store: &Mutex<Store>) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let head = head.join("\n").to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    let (store, path) = (&mut *store.lock().unwrap(), head.split(' ').nth(1).unwrap().to_owned());
    let (status, body) = match store.objects.get(&path) {
        _ if head.starts_with("put") => {
            store.objects.insert(path, body);
            (200, Vec::new())
        }
        Some(bytes) => (200, bytes.clone()),
        None => (404, Vec::new()),
    };
    store.requests.push(head);
    let usual =
        format!("HTTP/1.1 {status} -\r\ncontent-length: {}\r\netag: \"0\"\r\nconnection: close\r\n\r\n", body.len());
    stream.write_all(&store.fixed.clone().map_or([usual.into_bytes(), body].concat(), String::into_bytes)).unwrap();
}

#[test]
fn one_machine_gets_what_another_built_and_verifies_it() {
    let (store, address) = serve(None);
    let build = format!("{BUILD} --remote {address}/bucket/team");
    let [reader, first, second, third] = [(); 4].map(|()| permuted());
    assert_eq!(reader.builds(&format!("{build} --remote-read-only")).stderr, "");
    assert!(store.lock().unwrap().objects.is_empty());
    assert!(first.builds(&build).summary().starts_with("100 built"));
    assert!(second.builds(&build).summary().starts_with("100 from the cache"));
    for bytes in store.lock().unwrap().objects.values_mut().filter(|bytes| bytes.len() > 500) {
        bytes[400] ^= 1;
    }
    assert!(third.builds(&build).summary().starts_with("100 built"));
    assert!(second.tree("out") == first.tree("out") && third.tree("out") == first.tree("out"));
    let is_anonymous =
        |request: &String| request.contains(" /bucket/team/entries-1/") && !request.contains("authorization");
    assert!(store.lock().unwrap().requests.iter().all(is_anonymous));
}

#[test]
fn requests_are_signed_with_the_keys_of_the_environment() {
    let ((store, address), project) = (serve(None), permuted());
    let mut command = project.command(&format!("{BUILD} --remote s3://bucket"));
    command.envs([("AWS_ENDPOINT_URL", &*address), ("AWS_REGION", "moon-1"), ("AWS_ACCESS_KEY_ID", "id")]);
    assert!(project.spawn(&mut command).stderr.contains("set both"));
    assert_eq!(project.spawn(command.env("AWS_SECRET_ACCESS_KEY", "secret")).stderr, "");
    let Store { requests, objects, .. } = &*store.lock().unwrap();
    let is_signed =
        |request: &String| request.contains("credential=id/") && request.contains("/moon-1/s3/aws4_request");
    assert!(!objects.is_empty() && requests.iter().all(is_signed));
    project.fails_to_build(&format!("{BUILD} --remote bucket"), "must be s3://BUCKET/PREFIX");
}

#[test]
fn a_store_that_fails_costs_one_warning_and_no_other_is_asked() {
    let (bystander, elsewhere) = serve(None);
    let refusal = |status| {
        format!("HTTP/1.1 {status} -\r\nlocation: {elsewhere}/\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
    };
    for fixed in [String::new(), refusal(307), refusal(403), refusal(500)] {
        let ((store, address), project) = (serve(Some(fixed)), permuted());
        let mut command = project.command(&format!("{BUILD} --remote {address}/bucket"));
        command.envs(["AWS_METADATA_ENDPOINT", "ALL_PROXY", "http_proxy"].map(|name| (name, &elsewhere)));
        let run = project.spawn(command.env_remove("NO_PROXY").env_remove("no_proxy"));
        assert!(run.code == 0 && run.summary().starts_with("100 built"));
        assert_eq!(run.stderr.matches("went on without the remote cache").count(), 1, "{}", run.stderr);
        assert!((1..=4).contains(&store.lock().unwrap().requests.len()));
    }
    assert!(bystander.lock().unwrap().requests.is_empty());
}
