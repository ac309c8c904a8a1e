//! Constant expressions, evaluated as glslang folds them.

mod builtins;
mod data;
mod fold;
mod literal;
mod matrix;

pub(crate) use self::data::Data;
use self::fold::Folder;
use crate::cursor::Cursor;
use crate::fault::Fault;
use crate::shape::Shape;
use crate::{Contract, Diagnostic, DiagnosticKind, Preprocessed, Scalar, Span, Token, TokenKind, Value};

const MAX_DEPTH: usize = 128;
pub(crate) const MAX_DIMENSIONS: usize = 16;

/// Gives the value of a name that stands at a place.
pub(crate) type Lookup<'a> = &'a mut dyn FnMut(&str, Span) -> Result<Data, Fault>;

/// Evaluates all of the cursor's tokens. A list in braces is taken to be of the type `list_of`: a shape, and the
/// number of array dimensions around it.
pub(crate) fn evaluate(cursor: Cursor<'_>, list_of: Option<(Shape, usize)>, lookup: Lookup<'_>) -> Result<Data, Fault> {
    let mut evaluator = Evaluator::new(cursor, lookup, false);
    let data = match list_of {
        Some((shape, rank)) => evaluator.initializer(shape, rank)?,
        None => evaluator.expression()?,
    };
    evaluator.finish(data)
}

/// Converts a value as a constructor does.
pub(crate) fn convert(value: Value, shape: Shape) -> Result<Data, String> {
    Folder::default().construct(shape, &[Data::Scalar(value)])
}

/// Evaluates the condition of an `#if`, in which every value is an `int`.
pub(crate) fn condition(cursor: Cursor<'_>) -> Result<bool, Fault> {
    let mut lookup = |name: &str, span| Err(Fault::unknown(name, span));
    let mut evaluator = Evaluator::new(cursor, &mut lookup, true);
    let data = evaluator.expression()?;
    Ok(evaluator.finish(data)? != Data::Scalar(0.into()))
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
                .map(Data::Scalar)
                .ok_or_else(|| Fault::syntax(format!("`{name}` is not a known constant"), span))
        };
        let scalar = |data: Data| data.scalar().map_err(|message| Fault::unsupported(message, cursor.whole()));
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

/// How tightly a binary operator binds; 0 for any other token.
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
    lookup: Lookup<'b>,
    folder: Folder,
    in_directive: bool,
    /// False in an operand whose value is not used.
    live: bool,
    depth: usize,
}

impl<'a, 'b> Evaluator<'a, 'b> {
    fn new(cursor: Cursor<'a>, lookup: Lookup<'b>, in_directive: bool) -> Self {
        Self { cursor, lookup, folder: Folder::default(), in_directive, live: true, depth: 0 }
    }

    fn finish(&self, data: Data) -> Result<Data, Fault> {
        if self.cursor.is_done() {
            Ok(data)
        } else {
            Err(self.cursor.expected("an operator or the end of the expression"))
        }
    }

    /// Judges the result of the operation whose tokens begin at `start`.
    fn check(&mut self, start: usize, result: Result<Data, String>) -> Result<Data, Fault> {
        let undefined = self.folder.undefined.take();
        let data = result.map_err(|message| Fault::syntax(message, self.cursor.since(start)))?;
        if let Some(what) = undefined.filter(|_| self.live) {
            return Err(Fault::new(DiagnosticKind::Undefined, what, self.cursor.since(start)));
        }
        Ok(self.in_directive_as(Scalar::I32, data))
    }

    fn in_directive_as(&mut self, scalar: Scalar, data: Data) -> Data {
        match data {
            Data::Scalar(value) if self.in_directive => Data::Scalar(self.folder.convert(value, scalar)),
            other => other,
        }
    }

    /// Reads an operand one level down, whose value is used only if `used`.
    fn nested(&mut self, used: bool, read: impl FnOnce(&mut Self) -> Result<Data, Fault>) -> Result<Data, Fault> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::limit(format!("this expression nests more than {MAX_DEPTH} deep"), self.cursor.span()));
        }
        let live = self.live;
        (self.depth, self.live) = (self.depth + 1, live && used);
        let result = read(self);
        (self.depth, self.live) = (self.depth - 1, live);
        result
    }

    fn initializer(&mut self, shape: Shape, rank: usize) -> Result<Data, Fault> {
        let start = self.cursor.at;
        if !self.cursor.eat("{") {
            return self.expression();
        }
        let inner = match shape {
            Shape::Matrix(scalar, _, rows) if rank == 0 => Shape::Vector(scalar, rows),
            _ => shape,
        };
        let items = self.list("}", |this| this.initializer(inner, rank.saturating_sub(1)))?;
        let result = if rank > 0 { array(shape, rank, &items) } else { self.folder.construct(shape, &items) };
        self.check(start, result)
    }

    fn list(&mut self, close: &str, read: impl Fn(&mut Self) -> Result<Data, Fault>) -> Result<Vec<Data>, Fault> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            items.push(self.nested(true, &read)?);
            if !self.cursor.eat(",") {
                self.cursor.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn expression(&mut self) -> Result<Data, Fault> {
        let start = self.cursor.at;
        let test = self.binary(1)?;
        if !self.cursor.eat("?") {
            return Ok(test);
        }
        let Data::Scalar(Value::Bool(first)) = self.in_directive_as(Scalar::Bool, test) else {
            return Err(Fault::syntax("the condition of `?:` must be a `bool`", self.cursor.since(start)));
        };
        let yes = self.nested(first, Self::expression)?;
        self.cursor.expect(":")?;
        let no = self.nested(!first, Self::expression)?;
        let result = self.folder.select(first, yes, no);
        self.check(start, result)
    }

    fn binary(&mut self, weakest: u8) -> Result<Data, Fault> {
        let start = self.cursor.at;
        let mut left = self.unary()?;
        while precedence(self.cursor.peek()) >= weakest {
            let operator = self.cursor.take();
            let operands = if precedence(operator) <= 3 { Scalar::Bool } else { Scalar::I32 };
            left = self.in_directive_as(operands, left);
            let decided = matches!(
                (operator, &left),
                ("||", Data::Scalar(Value::Bool(true))) | ("&&", Data::Scalar(Value::Bool(false)))
            );
            let right = self.nested(!decided, |this| this.binary(precedence(operator) + 1))?;
            let right = self.in_directive_as(operands, right);
            let result = self.folder.operate(operator, &left, &right);
            left = self.check(start, result)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Data, Fault> {
        let start = self.cursor.at;
        if !matches!(self.cursor.peek().as_bytes(), [b'+' | b'-' | b'~' | b'!']) {
            return self.postfix();
        }
        let operator = self.cursor.take();
        let operand = self.nested(true, Self::unary)?;
        let operand = self.in_directive_as(if operator == "!" { Scalar::Bool } else { Scalar::I32 }, operand);
        let result = self.folder.componentwise(&[operand], |folder, x| folder.unary(operator, x[0]));
        self.check(start, result)
    }

    fn postfix(&mut self) -> Result<Data, Fault> {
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
                        data.length().map(|length| Data::Scalar((length as i32).into()))
                    }
                    letters => data.swizzle(letters),
                }
            } else {
                return Ok(data);
            };
            data = self.check(start, result)?;
        }
    }

    fn primary(&mut self) -> Result<Data, Fault> {
        let start = self.cursor.at;
        if self.cursor.is(TokenKind::Number) {
            if literal::is_misread(self.cursor.peek()) {
                let message =
                    "compilers disagree on this number, since glslang drops its trailing zeros; write it without them";
                return Err(Fault::new(DiagnosticKind::Undefined, message, self.cursor.span()));
            }
            let result = literal::parse(self.cursor.take()).and_then(|value| match value {
                Value::Float(..) if self.in_directive => Err("`#if` takes only integers".to_owned()),
                _ => Ok(Data::Scalar(value)),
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
            ("true" | "false", _) => Ok(Data::Scalar(Value::Bool(name == "true"))),
            (_, "(") => self.call(name, start),
            (_, "[") if Shape::from_name(name).is_some() => self.call(name, start),
            _ => (self.lookup)(name, span),
        }
    }

    fn call(&mut self, name: &str, start: usize) -> Result<Data, Fault> {
        let shape = Shape::from_name(name);
        let mut rank = 0;
        while self.cursor.peek() == "[" {
            self.cursor.skip()?;
            rank += 1;
        }
        self.cursor.expect("(")?;
        let arguments = self.list(")", Self::expression)?;
        let result = match shape {
            Some(shape) if rank > 0 => array(shape, rank, &arguments),
            Some(shape) => self.folder.construct(shape, &arguments),
            None => self.folder.call(name, &arguments).ok_or_else(|| {
                Fault::unsupported(format!("`{name}(…)` is not evaluated on the host"), self.cursor.since(start))
            })?,
        };
        self.check(start, result)
    }
}

/// An array of `rank` dimensions around `element`.
pub(crate) fn array(element: Shape, rank: usize, items: &[Data]) -> Result<Data, String> {
    let first = items.first().ok_or("an array needs an element")?.shape();
    if rank == 1 {
        return items.iter().map(|item| item.assign(element)).collect::<Result<_, _>>().map(Data::Array);
    }
    if rank > MAX_DIMENSIONS {
        return Err(format!("an array has at most {MAX_DIMENSIONS} dimensions"));
    }
    if first.0 != element || first.1.len() != rank - 1 || items.iter().any(|item| item.shape() != first) {
        return Err("the elements of this array differ from its type, or from each other".to_owned());
    }
    Ok(Data::Array(items.into()))
}
