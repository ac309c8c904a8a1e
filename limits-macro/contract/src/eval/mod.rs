//! Constant expressions, evaluated as glslang folds them.

mod builtins;
mod fold;
mod literal;
mod matrix;
mod types;
mod value;

use std::rc::Rc;

use self::fold::ConstantFolder;
pub(crate) use self::types::{BaseType, StructMember, StructType, ValueType};
pub(crate) use self::value::ConstValue;
use crate::cursor::Cursor;
use crate::fault::Fault;
use crate::shape::Shape;
use crate::{Contract, Diagnostic, DiagnosticKind, Preprocessed, Scalar, Span, Token, TokenKind, Value};

const MAX_DEPTH: usize = 128;
pub(crate) const MAX_DIMENSIONS: usize = 16;

/// What the names in an expression refer to.
pub(crate) trait Symbols {
    /// The value of a constant. An error points at `span`.
    fn value(&mut self, name: &str, span: Span) -> Result<ConstValue, Fault>;

    fn struct_type(&self, _name: &str) -> Option<Rc<StructType>> {
        None
    }
}

impl<F: FnMut(&str, Span) -> Result<ConstValue, Fault>> Symbols for F {
    fn value(&mut self, name: &str, span: Span) -> Result<ConstValue, Fault> {
        self(name, span)
    }
}

/// Evaluates all of the cursor's tokens. They may be a list in braces if the `declared` type is given.
pub(crate) fn evaluate(
    cursor: Cursor<'_>,
    declared: Option<&ValueType>,
    symbols: &mut dyn Symbols,
) -> Result<ConstValue, Fault> {
    let mut evaluator = Evaluator::new(cursor, symbols);
    let data = evaluator.initializer(declared)?;
    evaluator.finish(data)
}

/// Converts a value as a constructor does.
pub(crate) fn convert(value: Value, shape: Shape) -> Result<ConstValue, String> {
    ConstantFolder::default().construct(shape, &[ConstValue::Scalar(value)])
}

/// Evaluates the condition of an `#if`, in which every value is an `int`.
pub(crate) fn condition(cursor: Cursor<'_>) -> Result<bool, Fault> {
    let mut lookup = |name: &str, span| Err(Fault::unknown(name, span));
    let mut evaluator = Evaluator { in_directive: true, ..Evaluator::new(cursor, &mut lookup) };
    let data = evaluator.expression()?;
    Ok(evaluator.finish(data)? != ConstValue::Scalar(0.into()))
}

impl Preprocessed {
    /// Evaluates some of the tokens as a scalar constant expression. `lookup` gives the values of names.
    ///
    /// The error's kind is [`DiagnosticKind::Undefined`] only if GLSL leaves the value undefined.
    pub fn evaluate(
        &self,
        tokens: &[Token],
        mut lookup: impl FnMut(&str) -> Option<Value>,
    ) -> Result<Value, Diagnostic> {
        let cursor = Cursor::new(self, tokens, Span::default());
        let mut lookup = |name: &str, span| {
            lookup(name)
                .map(ConstValue::Scalar)
                .ok_or_else(|| Fault::syntax(format!("`{name}` is not a known constant"), span))
        };
        let scalar = |data: ConstValue| data.scalar().map_err(|message| Fault::unsupported(message, cursor.whole()));
        evaluate(cursor, None, &mut lookup).and_then(scalar).map_err(|fault| fault.located(self))
    }
}

impl Contract {
    /// Evaluates a scalar GLSL expression in which the contract's constants are known.
    ///
    /// ```
    /// # use shaderpact_contract::{Contract, DiagnosticKind};
    /// let contract = Contract::default();
    /// assert_eq!(contract.evaluate("int(0.29 * 100.0) + 010")?.as_integer(), Some(36));
    /// assert_eq!(contract.evaluate("1 << 32").unwrap_err().kind, DiagnosticKind::Undefined);
    /// # Ok::<(), shaderpact_contract::Diagnostic>(())
    /// ```
    pub fn evaluate(&self, expression: &str) -> Result<Value, Diagnostic> {
        let text = Preprocessed::of_expression(expression);
        self.evaluate_tokens(&text, &text.tokens)
    }

    /// Like [`evaluate`](Self::evaluate), for some tokens of a shader.
    pub fn evaluate_tokens(&self, shader: &Preprocessed, tokens: &[Token]) -> Result<Value, Diagnostic> {
        shader.evaluate(tokens, |name| self.constant(name).map(|constant| constant.value))
    }
}

/// How tightly a binary operator binds. Any other token gives 0.
fn precedence(operator: &str) -> u8 {
    match operator.as_bytes() {
        b"||" => 1,
        b"^^" => 2,
        b"&&" => 3,
        b"|" => 4,
        b"^" => 5,
        b"&" => 6,
        b"==" | b"!=" => 7,
        b"<" | b">" | b"<=" | b">=" => 8,
        b"<<" | b">>" => 9,
        b"+" | b"-" => 10,
        b"*" | b"/" | b"%" => 11,
        _ => 0,
    }
}

struct Evaluator<'a, 'b> {
    cursor: Cursor<'a>,
    symbols: &'b mut dyn Symbols,
    folder: ConstantFolder,
    /// Whether this is the condition of an `#if`, in which every value is an `int`.
    in_directive: bool,
    /// Whether the value of the current operand is used. If it is not, it may be undefined.
    is_used: bool,
    depth: usize,
}

impl<'a, 'b> Evaluator<'a, 'b> {
    fn new(cursor: Cursor<'a>, symbols: &'b mut dyn Symbols) -> Self {
        Self { cursor, symbols, folder: ConstantFolder::default(), in_directive: false, is_used: true, depth: 0 }
    }

    fn finish(&self, data: ConstValue) -> Result<ConstValue, Fault> {
        if self.cursor.is_done() {
            Ok(data)
        } else {
            Err(self.cursor.expected("an operator or the end of the expression"))
        }
    }

    /// Turns a misuse of types or an undefined result into a fault of the operation whose tokens begin at `start`.
    fn check(&mut self, start: usize, result: Result<ConstValue, String>) -> Result<ConstValue, Fault> {
        let undefined = self.folder.undefined.take();
        let data = result.map_err(|message| Fault::syntax(message, self.cursor.since(start)))?;
        if let Some(what) = undefined.filter(|_| self.is_used) {
            return Err(Fault::new(DiagnosticKind::Undefined, what, self.cursor.since(start)));
        }
        Ok(self.convert_in_directive(Scalar::I32, data))
    }

    fn convert_in_directive(&mut self, scalar: Scalar, data: ConstValue) -> ConstValue {
        match data {
            ConstValue::Scalar(value) if self.in_directive => ConstValue::Scalar(self.folder.convert(value, scalar)),
            other => other,
        }
    }

    /// Reads an operand one level down, whose value is used only if `used`.
    fn nested(
        &mut self,
        used: bool,
        read: impl FnOnce(&mut Self) -> Result<ConstValue, Fault>,
    ) -> Result<ConstValue, Fault> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::limit(format!("this expression nests more than {MAX_DEPTH} deep"), self.cursor.span()));
        }
        let was_used = self.is_used;
        self.depth += 1;
        self.is_used &= used;
        let result = read(self);
        self.depth -= 1;
        self.is_used = was_used;
        result
    }

    fn initializer(&mut self, declared: Option<&ValueType>) -> Result<ConstValue, Fault> {
        let start = self.cursor.at;
        let Some(declared) = declared.filter(|_| self.cursor.eat("{")) else { return self.expression() };
        let items = self.list("}", |this, index| this.initializer(declared.of_item(index).as_ref()))?;
        let result = declared.construct(&mut self.folder, &items);
        self.check(start, result)
    }

    /// Reads items and commas up to `close`. `read` is given the index of each item.
    fn list(
        &mut self,
        close: &str,
        read: impl Fn(&mut Self, usize) -> Result<ConstValue, Fault>,
    ) -> Result<Vec<ConstValue>, Fault> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            items.push(self.nested(true, |this| read(this, items.len()))?);
            if !self.cursor.eat(",") {
                self.cursor.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn expression(&mut self) -> Result<ConstValue, Fault> {
        let start = self.cursor.at;
        let test = self.binary(1)?;
        if !self.cursor.eat("?") {
            return Ok(test);
        }
        let ConstValue::Scalar(Value::Bool(condition)) = self.convert_in_directive(Scalar::Bool, test) else {
            return Err(Fault::syntax("the condition of `?:` must be a `bool`", self.cursor.since(start)));
        };
        let if_true = self.nested(condition, Self::expression)?;
        self.cursor.expect(":")?;
        let if_false = self.nested(!condition, Self::expression)?;
        let result = self.folder.select(condition, if_true, if_false);
        self.check(start, result)
    }

    fn binary(&mut self, min_precedence: u8) -> Result<ConstValue, Fault> {
        let start = self.cursor.at;
        let mut left = self.unary()?;
        while precedence(self.cursor.peek()) >= min_precedence {
            let operator = self.cursor.take();
            let operands = if precedence(operator) <= 3 { Scalar::Bool } else { Scalar::I32 };
            left = self.convert_in_directive(operands, left);
            let short_circuits = matches!(
                (operator, &left),
                ("||", ConstValue::Scalar(Value::Bool(true))) | ("&&", ConstValue::Scalar(Value::Bool(false)))
            );
            let right = self.nested(!short_circuits, |this| this.binary(precedence(operator) + 1))?;
            let right = self.convert_in_directive(operands, right);
            if matches!(operator, "==" | "!=") && left.is_aggregate() {
                let message = "a comparison of arrays or structs is not evaluated on the host";
                return Err(Fault::unsupported(message, self.cursor.since(start)));
            }
            let result = self.folder.operate(operator, &left, &right);
            left = self.check(start, result)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<ConstValue, Fault> {
        let start = self.cursor.at;
        if !matches!(self.cursor.peek().as_bytes(), [b'+' | b'-' | b'~' | b'!']) {
            return self.postfix();
        }
        let operator = self.cursor.take();
        let operand = self.nested(true, Self::unary)?;
        let operand = self.convert_in_directive(if operator == "!" { Scalar::Bool } else { Scalar::I32 }, operand);
        let result = self.folder.componentwise(&[operand], |folder, x| folder.unary(operator, x[0]));
        self.check(start, result)
    }

    fn postfix(&mut self) -> Result<ConstValue, Fault> {
        let start = self.cursor.at;
        let mut data = self.primary()?;
        loop {
            let result = if self.cursor.eat("[") {
                let index = self.nested(true, Self::expression)?;
                self.cursor.expect("]")?;
                data.index(&index)
            } else if self.cursor.eat(".") {
                match self.cursor.name("components or `length()`")?.0 {
                    "length" if self.cursor.eat("(") => {
                        self.cursor.expect(")")?;
                        data.length().map(|length| ConstValue::Scalar((length as i32).into()))
                    }
                    name => data.field(name),
                }
            } else {
                return Ok(data);
            };
            data = self.check(start, result)?;
        }
    }

    fn primary(&mut self) -> Result<ConstValue, Fault> {
        let start = self.cursor.at;
        if self.cursor.is(TokenKind::Number) {
            if literal::is_misread(self.cursor.peek()) {
                let message =
                    "compilers disagree on this number, since glslang drops its trailing zeros; write it without them";
                return Err(Fault::new(DiagnosticKind::Undefined, message, self.cursor.span()));
            }
            let result = literal::parse(self.cursor.take()).and_then(|value| match value {
                Value::Float(..) if self.in_directive => Err("`#if` takes only integers".to_owned()),
                _ => Ok(ConstValue::Scalar(value)),
            });
            return self.check(start, result);
        }
        if self.cursor.eat("(") {
            let inner = self.nested(true, Self::expression)?;
            self.cursor.expect(")")?;
            return Ok(inner);
        }
        let (name, span) = self.cursor.name("an expression")?;
        match (name, self.cursor.peek()) {
            ("true" | "false", _) => Ok(ConstValue::Scalar(Value::Bool(name == "true"))),
            (_, "(") => self.call(name, start),
            (_, "[") if self.base_type(name).is_some() => self.call(name, start),
            _ => self.symbols.value(name, span),
        }
    }

    fn base_type(&self, name: &str) -> Option<BaseType> {
        Shape::from_name(name).map(BaseType::Shape).or_else(|| self.symbols.struct_type(name).map(BaseType::Struct))
    }

    /// Reads a call of a constructor or of a built-in function, after its name.
    fn call(&mut self, name: &str, start: usize) -> Result<ConstValue, Fault> {
        let mut rank = 0;
        while self.cursor.peek() == "[" {
            self.cursor.skip()?;
            rank += 1;
        }
        self.cursor.expect("(")?;
        let arguments = self.list(")", |this, _| this.expression())?;
        let result = match self.base_type(name) {
            Some(base) => ValueType { base, rank }.construct(&mut self.folder, &arguments),
            None => self.folder.call(name, &arguments).ok_or_else(|| {
                Fault::unsupported(format!("`{name}(…)` is not evaluated on the host"), self.cursor.since(start))
            })?,
        };
        self.check(start, result)
    }
}
