//! Rebuilds the session's to-do list, which is shown as a plan.
//!
//! Copilot keeps the list in the table `todos` of a database, which the model changes with the tool `sql`. The events
//! have only those statements, so this file reads their plain forms: rows that are inserted with literal values, and
//! rows that are chosen by id or status. Any other statement is skipped. Early releases have the tool `update_todo`,
//! which writes the whole list as Markdown.

use offshoot_sdk::{Plan, PlanEntry};

use super::tools::Tool;

/// Each change emits the whole list, so its length is limited.
const MAX_TODOS: usize = 256;
/// The columns of the table, in their order.
const COLUMNS: [&str; 4] = ["id", "title", "description", "status"];

/// What a call will do to the list if it succeeds.
pub(super) enum TodoChange {
    Sql(String),
    Markdown(String),
}

impl TodoChange {
    pub fn of(tool: &Tool<'_>) -> Option<Self> {
        match &*tool.name {
            "sql" => Some(Self::Sql(tool.arguments.query.filled()?.into())),
            "update_todo" => Some(Self::Markdown(tool.arguments.todos.filled()?.into())),
            _ => None,
        }
    }
}

#[derive(Clone, Default, PartialEq)]
struct Todo {
    id: String,
    title: String,
    status: String,
}

impl Todo {
    fn column(&mut self, name: &str) -> Option<&mut String> {
        match name {
            "id" => Some(&mut self.id),
            "title" => Some(&mut self.title),
            "status" => Some(&mut self.status),
            _ => None,
        }
    }

    fn set(&mut self, name: &str, value: &[Token]) {
        if let (Some(column), [Token::Value(value)]) = (self.column(name), value) {
            column.clone_from(value);
        }
    }
}

#[derive(Default)]
pub(super) struct TodoList(Vec<Todo>);

impl TodoList {
    /// Applies a change, and returns the plan if it is different now.
    pub fn apply(&mut self, change: TodoChange) -> Option<Plan> {
        let before = self.0.clone();
        match change {
            TodoChange::Markdown(text) => self.0 = text.lines().filter_map(checklist_item).take(MAX_TODOS).collect(),
            TodoChange::Sql(query) => {
                for statement in tokens(&query).split(|token| token.is(";")) {
                    self.run(statement);
                }
            }
        }
        let entry =
            |todo: &Todo| PlanEntry::new(&todo.title, if todo.status == "done" { "completed" } else { &todo.status });
        (self.0 != before).then(|| Plan::new(self.0.iter().map(entry)))
    }

    fn run(&mut self, statement: &[Token]) -> Option<()> {
        let (head, rest) = split_at(statement, "todos")?;
        let (body, condition) = split_at(rest, "where").unwrap_or((rest, &[]));
        match (head.first()?.word()?, head.last()?.word()?) {
            ("insert" | "replace", "into") => self.insert(rest, head.iter().any(|token| token.is("ignore")))?,
            ("update", _) => {
                for todo in self.0.iter_mut() {
                    if matches(todo, condition)? {
                        for assignment in body.get(1..)?.split(|token| token.is(",")) {
                            if let [Token::Word(name), _, value @ ..] = assignment {
                                todo.set(name, value);
                            }
                        }
                    }
                }
            }
            ("delete", "from") => self.0.retain_mut(|todo| matches(todo, condition) != Some(true)),
            _ => {}
        }
        Some(())
    }

    /// Handles the part of an `INSERT` after the table's name.
    fn insert(&mut self, rest: &[Token], keeps_existing: bool) -> Option<()> {
        let (names, rows) = split_at(rest, "values")?;
        let rows = split_at(rows, "on").map_or(rows, |(rows, _)| rows);
        let mut names: Vec<_> = names.iter().filter_map(Token::word).filter(|word| !"(,)".contains(word)).collect();
        if names.is_empty() {
            names = COLUMNS.into();
        }
        for row in split_list(rows) {
            let mut todo = Todo { status: "pending".to_owned(), ..Todo::default() };
            let [_, values @ .., _] = row else { continue };
            names.iter().zip(split_list(values)).for_each(|(name, value)| todo.set(name, value));
            match self.0.iter().position(|known| known.id == todo.id) {
                Some(index) if !keeps_existing => self.0[index] = todo,
                None if self.0.len() < MAX_TODOS => self.0.push(todo),
                _ => {}
            }
        }
        Some(())
    }
}

/// Whether a row fits a condition such as `id = 'a'` or `id IN ('a', 'b') AND status != 'done'`. `None` if the
/// condition has another form.
fn matches(todo: &mut Todo, condition: &[Token]) -> Option<bool> {
    let mut any = false;
    for alternative in condition.split(|token| token.is("or")) {
        let mut all = true;
        for test in alternative.split(|token| token.is("and")).filter(|test| !test.is_empty()) {
            let value = todo.column(test.first()?.word()?)?;
            let words = test[1..].iter().filter_map(Token::word).filter(|word| !"(,)".contains(word));
            let is_listed = test.iter().any(|token| matches!(token, Token::Value(listed) if listed == value));
            all &= match &*words.collect::<String>() {
                "=" | "==" | "in" => is_listed,
                "!=" | "<>" | "notin" => !is_listed,
                _ => return None,
            };
        }
        any |= all;
    }
    Some(any)
}

fn checklist_item(line: &str) -> Option<Todo> {
    let (mark, title) = line.trim_start().strip_prefix(['-', '*'])?.trim_start().strip_prefix('[')?.split_once(']')?;
    let status = if mark.eq_ignore_ascii_case("x") { "done" } else { "pending" };
    Some(Todo { id: String::new(), title: title.trim().to_owned(), status: status.to_owned() })
}

enum Token {
    /// A keyword, a name or one character of punctuation, in lower case.
    Word(String),
    /// A string or a number.
    Value(String),
}

impl Token {
    fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    fn is(&self, word: &str) -> bool {
        self.word() == Some(word)
    }
}

fn tokens(sql: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut characters = sql.chars().peekable();
    while let Some(first) = characters.next() {
        let mut text = String::new();
        if first == '\'' || first == '"' {
            // A quote inside a string is written twice.
            while let Some(next) = characters.next()
                && (next != first || characters.next_if_eq(&first).is_some())
            {
                text.push(next);
            }
            tokens.push(Token::Value(text));
        } else if first == '-' && characters.next_if_eq(&'-').is_some() {
            characters.find(|next| *next == '\n');
        } else if !first.is_whitespace() {
            let is_name = |character: &char| character.is_alphanumeric() || *character == '_';
            text.push(first);
            text.extend(std::iter::from_fn(|| characters.next_if(|next| is_name(&first) && is_name(next))));
            tokens.push(if first.is_ascii_digit() { Token::Value(text) } else { Token::Word(text.to_lowercase()) });
        }
    }
    tokens
}

/// The tokens before and after the first occurrence of a word.
fn split_at<'t>(tokens: &'t [Token], word: &str) -> Option<(&'t [Token], &'t [Token])> {
    let position = tokens.iter().position(|token| token.is(word))?;
    Some((&tokens[..position], &tokens[position + 1..]))
}

/// Splits a list at the commas that are outside parentheses.
fn split_list(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0_i64;
    tokens.split(move |token| {
        depth += i64::from(token.is("(")) - i64::from(token.is(")"));
        depth == 0 && token.is(",")
    })
}
