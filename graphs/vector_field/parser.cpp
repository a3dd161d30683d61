// Parses a `.vector_field` file and lowers it in the same pass, which works because the language has no branches.
#include <fmt/core.h>

#include <map>
#include <set>

#include "expression/token_reader.h"
#include "text/suggest.h"
#include "vector_field/functions.h"
#include "vector_field/vector_field.h"

namespace kiln::graphs {
namespace {

/// The names that a struct gives its two channels. A channel that the struct lacks has an empty name.
struct ChannelNames {
    std::string position;
    std::string wind;
};

void checkVectorFieldToken(const Token& token, const Location& location) {
    if (token.kind == Token::Kind::Bad && location.file->text[token.offset] == '#') {
        throw InputError(location, "a vector field has no preprocessor", "name a value with `const float4`");
    }
    if (token.kind == Token::Kind::Input || token.kind == Token::Kind::Node || token.kind == Token::Kind::Text) {
        throw InputError(location, "a vector field cannot read text, inputs or nodes",
                         "declare a `const float4`, and set it in the node's `with`");
    }
}

class VectorFieldParser {
public:
    explicit VectorFieldParser(const SourcePtr& source) : tokens_(source, checkVectorFieldToken) {}

    VectorField parse() {
        while (!tokens_.sees(Token::Kind::End)) {
            parseDeclaration();
        }
        if (!hasFunction_) {
            throw InputError(tokens_.here(), "the file has no function", functionHint);
        }
        field_.tape = tape_.take();
        field_.spelling = tokens_.spelling();
        return std::move(field_);
    }

private:
    static constexpr auto fileHint = "a file holds `const float4` globals, the two structs, and one function";
    static constexpr auto constantHint = "a global looks like `const float4 value = float4(1, 0, -0.5, 0);`";
    static constexpr auto structHint = "a member looks like `float4 position : CHANNEL0;` or `float4 wind : CHANNEL1;`";
    static constexpr auto functionHint = "the function looks like `void name(in vf_in in, out vf_out out) { ... }`";
    static constexpr auto statementHint = "a statement is `float4 name = ...;` or `out.wind = ...;`";
    static constexpr auto expressionHint =
        "the language has `+ - * /`, `dot`, `cross`, `select_gt_0`, `normalize` and `sin`, all on float4";

    Real constant(double value) { return {&tape_, tape_.real(static_cast<float>(value))}; }

    Real load(Slot::Kind kind, const std::string& name, std::size_t component) {
        return {&tape_, tape_.load({kind, name, component})};
    }

    /// A channel is a vec3 attribute, so its fourth component is 0.
    Float4 loadChannel(const std::string& attribute) {
        constexpr Slot::Kind kind = Slot::Kind::Attribute;
        return {load(kind, attribute, 0), load(kind, attribute, 1), load(kind, attribute, 2), constant(0)};
    }

    Float4 loadConstant(const std::string& name) {
        constexpr Slot::Kind kind = Slot::Kind::Input;
        return {load(kind, name, 0), load(kind, name, 1), load(kind, name, 2), load(kind, name, 3)};
    }

    [[noreturn]] void failDeclaredTwice(const Token& name) const {
        throw InputError(tokens_.locationOf(name), fmt::format("`{}` is declared twice", name.text),
                         "rename one of the two");
    }

    void parseDeclaration() {
        if (tokens_.skip(";")) {
            return;
        }
        if (hasFunction_ && (tokens_.sees("void") || tokens_.sees("float4"))) {
            throw InputError(tokens_.here(), "a vector field has only one function", fileHint);
        }

        if (tokens_.skip("const")) {
            parseConstant();
        } else if (tokens_.skip("struct")) {
            parseStruct();
        } else if (tokens_.skip("void")) {
            parseFunction();
        } else {
            tokens_.failExpecting("`const`, `struct` or `void`", fileHint);
        }
    }

    bool seesNumber() const { return tokens_.sees(Token::Kind::Int) || tokens_.sees(Token::Kind::Float); }

    double parseSignedNumber() {
        const bool isNegative = tokens_.sees("-");
        if (isNegative || tokens_.sees("+")) {
            tokens_.take();
        }
        if (!seesNumber()) {
            tokens_.failExpecting("a number", constantHint);
        }
        const double magnitude = tokens_.take().number;
        return isNegative ? -magnitude : magnitude;
    }

    /// Parses `float4(a, b, c, d)`, or one number for all four components.
    std::vector<double> parseConstantValue() {
        if (!tokens_.skip("float4")) {
            const double number = parseSignedNumber();
            return {number, number, number, number};
        }

        tokens_.expect("(", constantHint);
        std::vector<double> numbers{parseSignedNumber()};
        while (numbers.size() < 4) {
            tokens_.expect(",", constantHint);
            numbers.push_back(parseSignedNumber());
        }
        tokens_.expect(")", constantHint);
        return numbers;
    }

    void parseConstant() {
        tokens_.expect("float4", constantHint);
        const Token& name = tokens_.expectName(constantHint);
        tokens_.expect("=", constantHint);
        const std::vector<double> numbers = parseConstantValue();
        tokens_.expect(";", constantHint);

        // A file may declare `time`, but its value always comes from the timeline.
        if (name.text == "time") {
            return;
        }
        if (values_.contains(name.text)) {
            failDeclaredTwice(name);
        }
        values_.emplace(name.text, loadConstant(name.text));

        PortSpec spec = port::number(name.text, Type::Vec4, "").byDefault(numbers);
        spec.isPadded = true;
        field_.constants.push_back(std::move(spec));
    }

    void parseStruct() {
        const std::string& structName = tokens_.expectName(structHint).text;
        ChannelNames channels;
        tokens_.expect("{", structHint);
        while (!tokens_.skip("}")) {
            tokens_.expect("float4", structHint);
            const std::string& member = tokens_.expectName(structHint).text;
            tokens_.expect(":", structHint);
            if (tokens_.skip("CHANNEL0")) {
                channels.position = member;
            } else if (tokens_.skip("CHANNEL1")) {
                channels.wind = member;
            } else {
                tokens_.failExpecting("`CHANNEL0` or `CHANNEL1`", structHint);
            }
            tokens_.expect(";", structHint);
        }
        structs_[structName] = channels;
    }

    /// Gives the full names of the parameter's channels, such as `in.wind`.
    ChannelNames parseParameter(std::string_view direction) {
        tokens_.expect(direction, functionHint);
        const std::string& structName = tokens_.expectName(functionHint).text;
        const std::string prefix = tokens_.expectName(functionHint).text + ".";

        // A struct that the file does not declare has the usual members.
        ChannelNames channels{"position", "wind"};
        if (structs_.contains(structName)) {
            channels = structs_.at(structName);
        }
        if (!channels.position.empty()) {
            channels.position = prefix + channels.position;
        }
        if (!channels.wind.empty()) {
            channels.wind = prefix + channels.wind;
        }
        return channels;
    }

    void bindChannel(const std::string& fullName, const std::string& attribute) {
        const Float4 value = loadChannel(attribute);
        if (!fullName.empty()) {
            values_.emplace(fullName, value);
        }
    }

    void parseFunction() {
        hasFunction_ = true;
        tokens_.expectName(functionHint);
        tokens_.expect("(", functionHint);
        const ChannelNames in = parseParameter("in");
        tokens_.expect(",", functionHint);
        resultName_ = parseParameter("out").wind;
        tokens_.expect(")", functionHint);

        tokens_.expect("{", functionHint);
        bindChannel(in.position, "position");
        bindChannel(in.wind, "wind");
        while (!tokens_.sees("}")) {
            parseStatement();
        }
        if (!assignedNames_.contains(resultName_)) {
            throw InputError(tokens_.here(), "the function never writes the wind",
                             "end it with `out.wind = in.wind + ...;`");
        }
        tokens_.take();

        setWindIfFinite(values_.at(resultName_));
    }

    void setWindIfFinite(const Float4& wind) {
        // An infinity or a NaN times 0 is a NaN, which equals nothing.
        const Real sum = wind[0] + wind[1] + wind[2];
        const Real isFinite = (sum * 0).apply(Op::Equal, constant(0));
        const Float4 oldWind = loadChannel("wind");
        for (std::size_t axis = 0; axis < 3; ++axis) {
            field_.wind.at(axis) = where(isFinite, wind.at(axis), oldWind.at(axis)).reg;
        }
    }

    void rejectControlFlow() const {
        for (const char* word : {"if", "else", "switch", "for", "while", "do", "return", "?"}) {
            if (tokens_.sees(word)) {
                throw InputError(tokens_.here(),
                                 fmt::format("a vector field cannot use `{}`: it has no branches or loops", word),
                                 fmt::format("`select_gt_0(a, b)` gives b where a > 0; {}", expressionHint));
            }
        }
    }

    /// Parses a name. A parameter's member, such as `in.wind`, becomes one token.
    Token parseDottedName(const std::string& hint) {
        Token name = tokens_.expectName(hint);
        while (tokens_.skip(".")) {
            name.text += "." + tokens_.expectName(hint).text;
        }
        return name;
    }

    void parseStatement() {
        if (tokens_.skip(";")) {
            return;
        }
        rejectControlFlow();
        const bool startsWithConst = tokens_.skip("const");
        if (tokens_.skip("float4")) {
            parseLocal();
            return;
        }

        const Token name = parseDottedName(statementHint);
        const bool isUsedAsType = startsWithConst || tokens_.sees(Token::Kind::Name);
        if (isUsedAsType) {
            throw InputError(tokens_.locationOf(name),
                             fmt::format("there is no type `{}`: every value is a float4", name.text), statementHint);
        }
        parseAssignment(name);
    }

    void expectStatementEnd() {
        rejectControlFlow();
        tokens_.expect(";", expressionHint);
    }

    void assign(const std::string& name, const Float4& value) {
        values_.insert_or_assign(name, value);
        assignedNames_.insert(name);
    }

    /// A local may hide a global of the same name, but not another local.
    void parseLocal() {
        const Token& name = tokens_.expectName(statementHint);
        tokens_.expect("=", statementHint);
        const Float4 value = parseSum();
        expectStatementEnd();
        if (assignedNames_.contains(name.text)) {
            failDeclaredTwice(name);
        }
        assign(name.text, value);
    }

    void parseAssignment(const Token& target) {
        if (target.text != resultName_ && !assignedNames_.contains(target.text)) {
            throw InputError(tokens_.locationOf(target), fmt::format("`{}` cannot be written", target.text),
                             statementHint);
        }
        const std::optional<Op> update = parseAssignmentOperator();
        Float4 value = parseSum();
        if (update) {
            value = applyToEach(*update, valueOf(target), value);
        }
        expectStatementEnd();
        assign(target.text, value);
    }

    /// Gives the operation of `+=` and its like, and nothing for a plain `=`.
    std::optional<Op> parseAssignmentOperator() {
        if (tokens_.skip("+=")) {
            return Op::Add;
        }
        if (tokens_.skip("-=")) {
            return Op::Subtract;
        }
        if (tokens_.skip("*=")) {
            return Op::Multiply;
        }
        if (tokens_.skip("/=")) {
            return Op::Ratio;
        }
        tokens_.expect("=", statementHint);
        return std::nullopt;
    }

    Float4 parseSum() {
        Float4 sum = parseProduct();
        while (tokens_.sees("+") || tokens_.sees("-")) {
            const Token& sign = tokens_.take();
            const Op op = sign.text == "+" ? Op::Add : Op::Subtract;
            sum = applyToEach(op, sum, parseProduct());
        }
        return sum;
    }

    Float4 parseProduct() {
        Float4 product = parseNestedFactor();
        while (tokens_.sees("*") || tokens_.sees("/")) {
            const Token& sign = tokens_.take();
            const Op op = sign.text == "*" ? Op::Multiply : Op::Ratio;
            product = applyToEach(op, product, parseNestedFactor());
        }
        return product;
    }

    Float4 parseNestedFactor() {
        if (depth_ > deepestNesting) {
            throw InputError(tokens_.here(),
                             fmt::format("the expression is nested too deeply: the limit is {}", deepestNesting));
        }
        ++depth_;
        const Float4 value = parseFactor();
        --depth_;
        return value;
    }

    Float4 parseFactor() {
        if (seesNumber()) {
            const double number = tokens_.take().number;
            return filledFloat4(constant(number));
        }
        if (tokens_.skip("+")) {
            return parseNestedFactor();
        }
        if (tokens_.skip("-")) {
            const Float4 value = parseNestedFactor();
            return {-value[0], -value[1], -value[2], -value[3]};
        }
        if (tokens_.skip("(")) {
            const Float4 value = parseSum();
            rejectControlFlow();
            tokens_.expect(")", expressionHint);
            return value;
        }
        if (!tokens_.sees(Token::Kind::Name)) {
            tokens_.failExpecting("a value", expressionHint);
        }

        const Token name = parseDottedName(expressionHint);
        if (tokens_.skip("(")) {
            return parseCall(name);
        }
        return valueOf(name);
    }

    Float4 parseCall(const Token& name) {
        const Float4Function* function = findFloat4Function(name.text);
        if (function == nullptr) {
            throw InputError(tokens_.locationOf(name), fmt::format("there is no function `{}`", name.text),
                             expressionHint);
        }

        std::vector<Float4> arguments{parseSum()};
        while (tokens_.skip(",")) {
            arguments.push_back(parseSum());
        }
        tokens_.expect(")", expressionHint);
        if (arguments.size() != function->argumentCount) {
            const std::string expected = countedNoun(function->argumentCount, "argument");
            throw InputError(tokens_.locationOf(name),
                             fmt::format("`{}` takes {}, not {}", name.text, expected, arguments.size()));
        }
        return function->lower(arguments);
    }

    Float4 valueOf(const Token& name) {
        if (const auto known = values_.find(name.text); known != values_.end()) {
            return known->second;
        }
        if (name.text == "time") {
            field_.readsTime = true;
            return filledFloat4(load(Slot::Kind::Time, "", 0));
        }
        failUnknownName(name);
    }

    [[noreturn]] void failUnknownName(const Token& name) const {
        const Location location = tokens_.locationOf(name);
        const std::string owner = name.text.substr(0, name.text.rfind('.'));
        if (values_.contains(owner)) {
            throw InputError(location, fmt::format("a component of `{}` cannot be picked by name", owner),
                             "`dot(a, float4(0, 1, 0, 0))` gives the y of a");
        }

        std::vector<std::string> names = namesIn(values_);
        names.emplace_back("time");
        const std::string fallback =
            "declare it as a `const float4` before the function; the names so far are " + listOf(names);
        throw InputError(location, fmt::format("there is no constant or local `{}`", name.text),
                         didYouMeanOr(name.text, names, fallback));
    }

    TokenReader tokens_;
    TapeBuilder tape_;
    VectorField field_;
    std::map<std::string, ChannelNames> structs_;
    std::map<std::string, Float4> values_;  ///< The present value of every constant, channel and local.
    std::set<std::string> assignedNames_;   ///< The locals, and the result once it has been written.
    std::string resultName_;                ///< The full name of the outgoing wind, such as `out.wind`.
    bool hasFunction_ = false;
    int depth_ = 0;
};

}  // namespace

VectorFieldPtr parseVectorField(const SourcePtr& source) {
    return std::make_shared<const VectorField>(VectorFieldParser(source).parse());
}

}  // namespace kiln::graphs
