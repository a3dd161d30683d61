// Reads a `.vector_field` file and lowers it in the same pass: with no branches, there is nothing to come back to.
#include <fmt/core.h>

#include <algorithm>

#include "expression/token_reader.h"
#include "text/suggest.h"
#include "vector_field/functions.h"
#include "vector_field/vector_field.h"

namespace kiln::graphs {
namespace {

constexpr auto fileRule = "a file holds `const float4` globals, the two structs, and one function";
constexpr auto constantRule = "a global looks like `const float4 value = float4(1, 0, -0.5, 0);`";
constexpr auto structRule = "a member looks like `float4 position : CHANNEL0;` or `float4 wind : CHANNEL1;`";
constexpr auto functionRule = "the function looks like `void name(in vf_in in, out vf_out out) { ... }`";
constexpr auto statementRule = "a statement is `float4 name = ...;` or `out.wind = ...;`";
constexpr auto expressionRule =
    "the language has `+ - * /`, `dot`, `cross`, `select_gt_0`, `normalize` and `sin`, all on float4";

/// The names that a struct gives its two channels.
struct Members {
    std::string position = "position";
    std::string wind = "wind";
};

void refuseForeignToken(const Token& token, const Location& location) {
    if (token.kind == Token::Kind::Bad && location.file->text[token.offset] == '#') {
        throw InputError(location, "a vector field has no preprocessor", "name a value with `const float4`");
    }
    if (token.kind == Token::Kind::Input || token.kind == Token::Kind::Node || token.kind == Token::Kind::Text) {
        throw InputError(location, "a vector field cannot read text, inputs or nodes",
                         "declare a `const float4`, and set it in the node's `with`");
    }
}

class Parser {
public:
    explicit Parser(const SourcePtr& source) : tokens_(source, refuseForeignToken) {}

    VectorField parse() {
        while (tokens_.peek().kind != Token::Kind::End) {
            if (tokens_.skip("const")) {
                readConstant();
            } else if (tokens_.skip("struct")) {
                readStruct();
            } else if (hasFunction_ && (tokens_.sees("void") || tokens_.sees("float4"))) {
                throw InputError(tokens_.at(tokens_.peek()), "a vector field has only one function", fileRule);
            } else if (tokens_.skip("void")) {
                readFunction();
            } else if (!tokens_.skip(";")) {
                tokens_.failExpecting("`const`, `struct` or `void`", fileRule);
            }
        }
        if (!hasFunction_) {
            throw InputError(tokens_.at(tokens_.peek()), "the file has no function", functionRule);
        }
        field_.tape = tape_.take();
        field_.spelling = tokens_.spelling();
        return std::move(field_);
    }

private:
    Real load(Slot::Kind kind, const std::string& name, std::size_t component) {
        return {&tape_, tape_.load({kind, name, component})};
    }
    Real real(double value) { return {&tape_, tape_.real(static_cast<float>(value))}; }
    Float4 channel(const std::string& name) {
        constexpr auto kind = Slot::Kind::Attribute;
        return {load(kind, name, 0), load(kind, name, 1), load(kind, name, 2), real(0)};
    }

    bool seesNumber() const {
        return tokens_.peek().kind == Token::Kind::Int || tokens_.peek().kind == Token::Kind::Float;
    }

    double readNumber() {
        const bool isNegative = !tokens_.skip("+") && tokens_.skip("-");
        if (!seesNumber()) {
            tokens_.failExpecting("a number", constantRule);
        }
        return tokens_.take().number * (isNegative ? -1 : 1);
    }

    void declare(const Token& name, const Float4& value) {
        if (!names_.emplace(name.text, value).second) {
            throw InputError(tokens_.at(name), fmt::format("`{}` is declared twice", name.text),
                             "rename one of the two");
        }
    }

    void readConstant() {
        tokens_.expect("float4", constantRule);
        const Token& name = tokens_.name(constantRule);
        tokens_.expect("=", constantRule);
        std::vector<double> numbers;
        if (tokens_.skip("float4")) {
            for (const char* before : {"(", ",", ",", ","}) {
                tokens_.expect(before, constantRule);
                numbers.push_back(readNumber());
            }
            tokens_.expect(")", constantRule);
        } else {
            numbers.assign(4, readNumber());
        }
        tokens_.expect(";", constantRule);
        if (name.text == "time") {
            return;
        }
        const auto input = [&](std::size_t component) { return load(Slot::Kind::Input, name.text, component); };
        declare(name, {input(0), input(1), input(2), input(3)});
        field_.constants.push_back(port::number(name.text, Type::Vec4, "").byDefault(numbers));
        field_.constants.back().isPadded = true;
    }

    void readStruct() {
        Members& members = structs_[tokens_.name(structRule).text] = {"", ""};
        tokens_.expect("{", structRule);
        while (!tokens_.skip("}")) {
            tokens_.expect("float4", structRule);
            const std::string& name = tokens_.name(structRule).text;
            tokens_.expect(":", structRule);
            if (!tokens_.sees("CHANNEL0") && !tokens_.sees("CHANNEL1")) {
                tokens_.failExpecting("`CHANNEL0` or `CHANNEL1`", structRule);
            }
            (tokens_.take().text == "CHANNEL0" ? members.position : members.wind) = name;
            tokens_.expect(";", structRule);
        }
    }

    /// The full names of a parameter's members. A struct that the file leaves out is the usual one.
    Members readParameter(std::string_view direction) {
        tokens_.expect(direction, functionRule);
        const Members members = structs_[tokens_.name(functionRule).text];
        const std::string owner = tokens_.name(functionRule).text + ".";
        return {members.position.empty() ? "" : owner + members.position,
                members.wind.empty() ? "" : owner + members.wind};
    }

    void readFunction() {
        hasFunction_ = true;
        tokens_.name(functionRule);
        tokens_.expect("(", functionRule);
        const Members in = readParameter("in");
        tokens_.expect(",", functionRule);
        result_ = readParameter("out").wind;
        tokens_.expect(")", functionRule);
        tokens_.expect("{", functionRule);
        names_.emplace(in.position, channel("position"));
        names_.emplace(in.wind, channel("wind"));
        names_.erase("");
        while (!tokens_.sees("}")) {
            readStatement();
        }
        if (!writable_.contains(result_)) {
            throw InputError(tokens_.at(tokens_.peek()), "the function never writes the wind",
                             "end it with `out.wind = in.wind + ...;`");
        }
        tokens_.take();
        keepIfFinite(names_.at(result_));
    }

    void keepIfFinite(const Float4& wind) {
        const Real sum = wind[0] + wind[1] + wind[2];
        const Real isFinite = (sum * 0).apply(Op::Equal, real(0));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            field_.wind.at(axis) =
                tape_.emit(Op::Select, {isFinite.reg, wind.at(axis).reg, channel("wind").at(axis).reg});
        }
    }

    void rejectControlFlow() const {
        constexpr std::array words{"if", "else", "switch", "for", "while", "do", "return"};
        if (std::ranges::find(words, tokens_.peek().text) != words.end() || tokens_.sees("?")) {
            throw InputError(
                tokens_.at(tokens_.peek()),
                fmt::format("a vector field cannot use `{}`: it has no branches or loops", tokens_.peek().text),
                fmt::format("`select_gt_0(a, b)` gives b where a > 0; {}", expressionRule));
        }
    }

    /// A name, or a parameter's member as one name.
    Token readPath(const std::string& hint) {
        Token path = tokens_.name(hint);
        while (tokens_.skip(".")) {
            path.text += "." + tokens_.name(hint).text;
        }
        return path;
    }

    void readStatement() {
        if (tokens_.skip(";")) {
            return;
        }
        rejectControlFlow();
        const bool isConstant = tokens_.skip("const");
        const bool declares = tokens_.skip("float4");
        const Token target = declares ? tokens_.name(statementRule) : readPath(statementRule);
        if (!declares && (isConstant || tokens_.peek().kind == Token::Kind::Name)) {
            throw InputError(tokens_.at(target),
                             fmt::format("there is no type `{}`: every value is a float4", target.text), statementRule);
        }
        if (!declares && target.text != result_ && !writable_.contains(target.text)) {
            throw InputError(tokens_.at(target), fmt::format("`{}` cannot be written", target.text), statementRule);
        }
        const std::optional<Op> update = declares ? std::nullopt : readOperator({"+=", "-=", "*=", "/="});
        if (!update) {
            tokens_.expect("=", statementRule);
        }
        const Float4 given = readSum();
        const Float4 value = update ? applyToEach(*update, valueOf(target), given) : given;
        rejectControlFlow();
        tokens_.expect(";", expressionRule);
        // A local hides a global of the same name.
        if (declares && writable_.contains(target.text)) {
            declare(target, value);
        }
        names_.insert_or_assign(target.text, value);
        writable_.insert(target.text);
    }

    std::optional<Op> readOperator(std::initializer_list<std::string_view> symbols) {
        if (std::ranges::find(symbols, tokens_.peek().text) == symbols.end()) {
            return std::nullopt;
        }
        constexpr std::array ops{Op::Add, Op::Subtract, Op::Multiply, Op::Ratio};
        return ops.at(std::string_view("+-*/").find(tokens_.take().text.front()));
    }

    Float4 readSum() {
        Float4 sum = readProduct();
        while (const auto op = readOperator({"+", "-"})) {
            sum = applyToEach(*op, sum, readProduct());
        }
        return sum;
    }

    Float4 readProduct() {
        Float4 product = readNested();
        while (const auto op = readOperator({"*", "/"})) {
            product = applyToEach(*op, product, readNested());
        }
        return product;
    }

    Float4 readNested() {
        if (depth_++ > deepestNesting) {
            throw InputError(tokens_.at(tokens_.peek()),
                             fmt::format("the expression is nested too deeply: the limit is {}", deepestNesting));
        }
        const Float4 value = readFactor();
        --depth_;
        return value;
    }

    Float4 readFactor() {
        if (seesNumber()) {
            return filled(real(tokens_.take().number));
        }
        if (const auto sign = readOperator({"+", "-"})) {
            const Float4 value = readNested();
            return sign == Op::Add ? value : Float4{-value[0], -value[1], -value[2], -value[3]};
        }
        if (tokens_.skip("(")) {
            const Float4 value = readSum();
            rejectControlFlow();
            tokens_.expect(")", expressionRule);
            return value;
        }
        if (tokens_.peek().kind != Token::Kind::Name) {
            tokens_.failExpecting("a value", expressionRule);
        }
        const Token path = readPath(expressionRule);
        return tokens_.skip("(") ? readCall(path) : valueOf(path);
    }

    Float4 readCall(const Token& name) {
        const auto function = std::ranges::find(float4Functions(), name.text, &Float4Function::name);
        if (function == float4Functions().end()) {
            throw InputError(tokens_.at(name), fmt::format("there is no function `{}`", name.text), expressionRule);
        }
        std::vector<Float4> arguments{readSum()};
        while (tokens_.skip(",")) {
            arguments.push_back(readSum());
        }
        tokens_.expect(")", expressionRule);
        if (arguments.size() != function->arguments) {
            throw InputError(tokens_.at(name),
                             fmt::format("`{}` takes {} argument{}, not {}", name.text, function->arguments,
                                         function->arguments == 1 ? "" : "s", arguments.size()));
        }
        return function->lower(arguments);
    }

    Float4 valueOf(const Token& name) {
        if (const auto known = names_.find(name.text); known != names_.end()) {
            return known->second;
        }
        if (name.text == "time") {
            field_.readsTime = true;
            return filled(load(Slot::Kind::Time, "", 0));
        }
        if (const std::string owner = name.text.substr(0, name.text.rfind('.')); names_.contains(owner)) {
            throw InputError(tokens_.at(name), fmt::format("a component of `{}` cannot be picked by name", owner),
                             "`dot(a, float4(0, 1, 0, 0))` gives the y of a");
        }
        std::vector<std::string> names = namesIn(names_);
        names.emplace_back("time");
        const std::string near = didYouMean(name.text, names);
        throw InputError(
            tokens_.at(name), fmt::format("there is no constant or local `{}`", name.text),
            near.empty() ? fmt::format("declare it as a `const float4` before the function; the names so far are {}",
                                       listOf(names))
                         : near);
    }

    TokenReader tokens_;
    TapeBuilder tape_;
    VectorField field_;
    std::map<std::string, Members> structs_;
    std::map<std::string, Float4> names_;
    std::set<std::string> writable_;
    std::string result_;
    bool hasFunction_ = false;
    int depth_ = 0;
};

}  // namespace

VectorFieldPtr parseVectorField(const SourcePtr& source) {
    return std::make_shared<const VectorField>(Parser(source).parse());
}

}  // namespace kiln::graphs
