//! `prismc watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use super::INCLUDING;
use crate::{BROKEN, Project, VALUED};

struct Watch {
    child: Child,
    events: Receiver<Value>,
}

impl Watch {
    fn start(project: &Project, arguments: &str) -> Self {
        let mut child = project.command(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (lines, (sender, events)) = (BufReader::new(child.stdout.take().unwrap()).lines(), mpsc::channel());
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|it| sender.send(it.parse().unwrap())));
        Self { child, events }
    }

    /// The next event that is not the start or the end of a build. It must be of this kind.
    #[track_caller]
    fn expect(&self, kind: &str) -> Value {
        let mut events = std::iter::from_fn(|| self.events.recv_timeout(Duration::from_secs(60)).ok());
        let is_repeated = |event: &Value| event["event"] == "diagnostic" && kind != "diagnostic";
        let event =
            events.find(|event| event["event"] != "started" && event["event"] != "finished" && !is_repeated(event));
        assert_eq!(event.as_ref().map(|event| &event["event"]), Some(&kind.into()), "{event:?}");
        event.unwrap()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn every_kind_of_save_reaches_the_output() {
    let project = Project::layered(&[("engine/a.hlsl", INCLUDING), ("include/value.hlsli", "#define VALUE 70000")]);
    project.write("prismc.toml", "");
    let watch = Watch::start(&project, "watch game engine --out out --backend vulkan -I include");
    let rename = |from: &str, to: &str| fs::rename(project.path(from), project.path(to)).unwrap();
    let expect = |value| {
        let event = watch.expect("written");
        assert_eq!([&event["path"], &event["source"]], ["a.spv", "a.hlsl"]);
        assert!(project.has_word("out/a.spv", value));
    };
    expect(70000);
    for value in [70001, 70002] {
        project.write("include/draft", format!("#define VALUE {value}"));
        rename("include/draft", "include/value.hlsli");
        expect(value);
    }
    rename("engine/a.hlsl", "engine/a.hlsl~");
    project.write("engine/a.hlsl", INCLUDING.replace("return", "return 1 +"));
    expect(70003);
    project.write("game/value.hlsli", "#define VALUE 70003");
    expect(70004);

    project.write("engine/a.hlsl", BROKEN);
    assert_eq!(watch.expect("diagnostic")["diagnostic"]["place"]["line"], 2);
    assert!(project.has_word("out/a.spv", 70004));
    project.write("engine/a.hlsl", VALUED);
    project.write("prismc.toml", "defines = 'VALUE=70005'");
    expect(70005);

    project.write("new/deep/er", "1");
    rename("new", "game/new");
    assert_eq!(watch.expect("written")["path"], "new/deep/er");
    project.write("game/new/deep/er", "2");
    watch.expect("written");
    project.remove("game/new");
    assert_eq!(watch.expect("removed")["path"], "new/deep/er");
}
