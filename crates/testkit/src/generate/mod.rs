//! Random valid compute shaders, as cases whose expected values come from evaluating them here.
//!
//! All arithmetic is exact and is defined for every input. Expressions have no side effects, so that the order of
//! evaluation cannot matter; calls that write are statements. Every loop has a bounded number of trips.

mod evaluate;
mod expressions;
mod invent;
mod print;
mod tree;

use tree::{Function, Home, Stmt, Variable};

#[derive(Clone)]
pub struct Program {
    /// The types of each struct's members.
    structs: Vec<Vec<tree::Type>>,
    variables: Vec<Variable>,
    /// Where the first variables live, which are the globals.
    globals: Vec<Home>,
    /// A function calls only earlier ones; the last is the entry point.
    functions: Vec<Function>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        invent::program(seed)
    }

    pub fn to_case(&self) -> String {
        let expected: Vec<_> = evaluate::results(self).iter().map(u32::to_string).collect();
        let lines: String = expected.chunks(8).map(|words| format!("//= {}\n", words.join(" "))).collect();
        print::source(self) + &lines
    }

    /// Removes statements for as long as the program still `fails`.
    pub fn shrink(&mut self, mut fails: impl FnMut(&Self) -> bool) {
        for function in (0..self.functions.len()).rev() {
            let mut position = 0;
            loop {
                let mut smaller = self.clone();
                if !remove(&mut smaller.functions[function].body, &mut position.clone()) {
                    break;
                }
                if fails(&smaller) {
                    *self = smaller;
                } else {
                    position += 1;
                }
            }
        }
    }
}

/// Removes the statement that comes after `skip` others in source order, if there is one. Declarations stay.
fn remove(block: &mut Vec<Stmt>, skip: &mut usize) -> bool {
    for at in 0..block.len() {
        if matches!(block[at], Stmt::Declare(..)) {
            continue;
        }
        if *skip == 0 {
            block.remove(at);
            return true;
        }
        *skip -= 1;
        let found = match &mut block[at] {
            Stmt::If(_, _, then, otherwise) => remove(then, skip) || remove(otherwise, skip),
            Stmt::Loop(repeat) => remove(&mut repeat.body, skip),
            Stmt::Switch(_, arms) => arms.iter_mut().any(|arm| remove(&mut arm.body, skip)),
            _ => false,
        };
        if found {
            return true;
        }
    }
    false
}
