//! Checks an expression's parts, and writes it again with each operator as one of our filters or tests.

use indexmap::IndexMap;
use minijinja::machinery::ast::{BinOpKind, CallArg, CompareOpKind, Expr, UnaryOpKind};
use minijinja::machinery::parse_expr;

use super::filters::Known;
use crate::task::decode::unknown;

/// Deeper than a person writes, and shallow enough for any stack.
const MAX_DEPTH: usize = 40;

pub struct Rewritten {
    pub source: String,
    /// How often it uses each name.
    pub names: IndexMap<String, usize>,
}

pub fn rewrite(text: &str, known: &Known) -> Result<Rewritten, String> {
    if text.matches(['(', '[', '{']).count() > MAX_DEPTH {
        return Err(format!("an expression may hold at most {MAX_DEPTH} pairs of brackets"));
    }
    let tree = parse_expr(text).map_err(|error| {
        let hint =
            if text.contains("${") || text.contains("{{") { "; write names bare, as in `price > 5`" } else { "" };
        format!("it is not a valid expression: {}{hint}", error.detail().unwrap_or_default())
    })?;
    let mut writer = Writer { known, names: IndexMap::new(), depth: 0 };
    Ok(Rewritten { source: writer.write(&tree)?, names: writer.names })
}

struct Writer<'a> {
    known: &'a Known,
    names: IndexMap<String, usize>,
    depth: usize,
}

type Written = Result<String, String>;

impl Writer<'_> {
    fn write(&mut self, tree: &Expr) -> Written {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("the expression is too long a chain; compute a part of it with `set`".into());
        }
        let written = self.parts_of(tree);
        self.depth -= 1;
        written
    }

    fn parts_of(&mut self, tree: &Expr) -> Written {
        Ok(match tree {
            Expr::Var(name) => {
                *self.names.entry(name.id.into()).or_default() += 1;
                name.id.into()
            }
            Expr::Const(constant) => match constant.value.as_str() {
                Some(text) => serde_json::Value::from(text).to_string(),
                None => constant.value.to_string(),
            },
            Expr::UnaryOp(sum) => match sum.op {
                UnaryOpKind::Not => format!("(not {})", self.write(&sum.expr)?),
                UnaryOpKind::Neg => format!("(0|_minus({}))", self.write(&sum.expr)?),
            },
            Expr::BinOp(sum) => {
                format!("({} {}({}))", self.write(&sum.left)?, operator(&sum.op)?, self.write(&sum.right)?)
            }
            Expr::Compare(chain) => {
                let (mut left, mut links) = (&chain.expr, Vec::new());
                for link in &chain.ops {
                    links.push(format!(
                        "({} {}({}))",
                        self.write(left)?,
                        comparison(&link.op),
                        self.write(&link.expr)?
                    ));
                    left = &link.expr;
                }
                // Each middle operand stands twice, so chains in chains would double at every level.
                Some(format!("({})", links.join(" and ")))
                    .filter(|written| written.len() < MAX_DEPTH * 500)
                    .ok_or("the expression is too long")?
            }
            Expr::IfExpr(choice) => {
                let otherwise = choice.false_expr.as_ref().ok_or("an `if` needs its `else`")?;
                let (then, test) = (self.write(&choice.true_expr)?, self.write(&choice.test_expr)?);
                format!("({then} if {test} else {})", self.write(otherwise)?)
            }
            Expr::Filter(filter) if self.known.filters.contains(&filter.name) => {
                format!("({}|{}({}))", self.optional(&filter.expr)?, filter.name, self.arguments(&filter.args)?)
            }
            Expr::Test(test) if self.known.tests.contains(&test.name) => {
                format!("({} is {}({}))", self.write(&test.expr)?, test.name, self.arguments(&test.args)?)
            }
            Expr::Filter(filter) => return Err(unknown(filter.name, &self.known.filters)),
            Expr::Test(test) => return Err(unknown(test.name, &self.known.tests)),
            Expr::GetAttr(field) => format!("{}.{}", self.write(&field.expr)?, field.name),
            Expr::GetItem(item) => format!("{}[{}]", self.write(&item.expr)?, self.write(&item.subscript_expr)?),
            Expr::Slice(slice) => {
                let (whole, start) = (self.write(&slice.expr)?, self.optional(&slice.start)?);
                format!("{whole}[{start}:{}:{}]", self.optional(&slice.stop)?, self.optional(&slice.step)?)
            }
            Expr::List(list) => self.list(&list.items)?,
            Expr::Tuple(list) => self.list(&list.items)?,
            Expr::Map(map) => {
                let field = |(key, value)| Ok(format!("{}: {}", self.write(key)?, self.write(value)?));
                let fields: Vec<_> = map.keys.iter().zip(&map.values).map(field).collect::<Result<_, String>>()?;
                format!("{{{} }}", fields.join(", "))
            }
            Expr::Call(_) => return Err("there are no functions or methods; use a filter, as in `name | upper`".into()),
        })
    }

    fn optional(&mut self, tree: &Option<Expr>) -> Written {
        tree.as_ref().map_or(Ok(String::new()), |tree| self.write(tree))
    }

    fn list(&mut self, items: &[Expr]) -> Written {
        let items: Vec<_> = items.iter().map(|item| self.write(item)).collect::<Result<_, _>>()?;
        Ok(format!("[{}]", items.join(", ")))
    }

    fn arguments(&mut self, arguments: &[CallArg]) -> Written {
        let written = arguments.iter().map(|argument| match argument {
            CallArg::Pos(value) => self.write(value),
            CallArg::Kwarg(name, value) => Ok(format!("{name}={}", self.write(value)?)),
            CallArg::PosSplat(_) | CallArg::KwargSplat(_) => Err("arguments must be written out".into()),
        });
        Ok(written.collect::<Result<Vec<_>, _>>()?.join(", "))
    }
}

fn operator(kind: &BinOpKind) -> Result<&'static str, &'static str> {
    Ok(match kind {
        BinOpKind::Eq => "is eq",
        BinOpKind::Ne => "is ne",
        BinOpKind::Lt => "is lt",
        BinOpKind::Lte => "is le",
        BinOpKind::Gt => "is gt",
        BinOpKind::Gte => "is ge",
        BinOpKind::In => "is in",
        BinOpKind::ScAnd => "and ",
        BinOpKind::ScOr => "or ",
        BinOpKind::Add => "|_plus",
        BinOpKind::Sub => "|_minus",
        BinOpKind::Mul => "|_times",
        BinOpKind::Div => "|_over",
        BinOpKind::FloorDiv => "|_whole",
        BinOpKind::Rem => "|_rest",
        BinOpKind::Concat => "|_joined",
        BinOpKind::Pow => return Err("there is no `**`"),
    })
}

fn comparison(kind: &CompareOpKind) -> &'static str {
    match kind {
        CompareOpKind::Eq => "is eq",
        CompareOpKind::Ne => "is ne",
        CompareOpKind::Lt => "is lt",
        CompareOpKind::Lte => "is le",
        CompareOpKind::Gt => "is gt",
        CompareOpKind::Gte => "is ge",
        CompareOpKind::In => "is in",
        CompareOpKind::NotIn => "is not in",
    }
}
