#include <fmt/core.h>

#include <algorithm>

#include "expression/lexer.h"
#include "procgraph/read_graph.h"
#include "procgraph/workspace.h"
#include "spec/literal.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

using Kind = Json::Kind;

std::vector<Statement> readExpression(const Json& json, Reading& reading) {
    std::vector<Statement> statements = readStatements(json, reading);
    if (statements.empty()) {
        throw InputError(json.location, "the expression is empty");
    }
    return statements;
}

/// `[24, 0, "$depth"]` becomes one expression.
Statement readVector(const Json& array, const PortSpec& port, Reading& reading) {
    Json shape = array;
    Statement vector{Statement::Kind::Result, array.location};
    vector.value = {Expr::Kind::Vector, array.location};
    for (Json& item : shape.items) {
        if (item.is(Kind::String)) {
            std::vector<Statement> parsed = readExpression(item, reading);
            if (parsed.size() > 1 || parsed[0].kind != Statement::Kind::Result) {
                throw InputError(item.location, "a component must be one expression");
            }
            vector.value.operands.push_back(std::move(parsed[0].value));
            vector.spelling += parsed[0].spelling + ",";
            item.kind = Kind::Number;
        } else {
            vector.value.operands.push_back({Expr::Kind::Float, item.location, "", item.number});
            vector.spelling += fmt::format("{},", item.number);
        }
    }
    PortSpec anyRange = port;
    anyRange.min = anyRange.max = std::nullopt;
    readLiteral(shape, anyRange);
    return vector;
}

void readNumber(const Json& json, const PortSpec& port, Argument& argument, Reading& reading) {
    const auto isString = [](const Json& item) { return item.is(Kind::String); };
    if (isString(json) && (!port.isColor || !json.text.starts_with('#'))) {
        argument.code = readExpression(json, reading);
    } else if (json.is(Kind::Array) && std::ranges::any_of(json.items, isString)) {
        const bool isStatements = port.type == PortType::Expression && json.items[0].text.starts_with("let ");
        argument.code = isStatements ? readExpression(json, reading) : std::vector{readVector(json, port, reading)};
    } else {
        argument.constant = readLiteral(json, port);
    }
}

void readText(const Json& json, const PortSpec& port, Argument& argument, Reading& reading) {
    if (json.text.starts_with('$') && isIdentifier(json.text.substr(1))) {
        argument.input = json.text.substr(1);
        const auto input = reading.inputs.find(argument.input);
        if (input == reading.inputs.end()) {
            throw InputError(json.location, fmt::format("there is no input `{}`", argument.input),
                             suggestFrom(argument.input, namesIn(reading.inputs), "inputs"));
        }
        if (input->second.kind != InputView::Kind::Text && input->second.kind != InputView::Kind::Unknown) {
            throw InputError(json.location,
                             fmt::format("`{}` takes text, and `{}` is no string or enum", port.name, json.text));
        }
        return;
    }
    argument.constant = readLiteral(json, port);
    if (port.type == PortType::File) {
        const auto file = pathFrom(*reading.graph->source, json.text);
        reading.workspace->depend(file);
        expectFile(file, json.location);
    }
}

Source readSource(const Json& json, const PortSpec& port) {
    if (!json.is(Kind::String) || (!json.text.starts_with('@') && !json.text.starts_with('$'))) {
        throw InputError(
            json.location,
            fmt::format("`{}` takes a node's value, not {}", port.name,
                        json.is(Kind::String) ? "text" : json.describe()),
            json.is(Kind::String) ? fmt::format("did you mean `@{}`?", json.text) : R"(name one node, as in "@ball")");
    }
    return {json.text, json.location};
}

VectorFieldPtr readEffect(const Json& json, const PortSpec& port, Reading& reading) {
    if (!json.is(Kind::String) || !hasExtension(json.text, ".vector_field")) {
        throw InputError(
            json.location, fmt::format("`{}` must be the path of a .vector_field file", port.name),
            json.text.starts_with('$') ? "to choose between files, give each a node and pick with `graph.switch`" : "");
    }
    return parseVectorField(reading.workspace->text(pathFrom(*reading.graph->source, json.text), json.location));
}

void readGiven(const Json& json, const PortSpec& port, Argument& argument, Reading& reading) {
    const bool isList = port.type == PortType::Values || port.type == PortType::Numbers;
    if (isList && (!json.is(Kind::Array) || json.items.empty())) {
        throw InputError(json.location, fmt::format("`{}` must be an array with at least one item", port.name),
                         port.type == PortType::Values ? R"(write it as ["@a", "@b"])" : "");
    }
    switch (port.type) {
        case PortType::Number:
        case PortType::Expression: readNumber(json, port, argument, reading); break;
        case PortType::Code: argument.code = readStatements(json, reading); break;
        case PortType::Value: argument.sources.push_back(readSource(json, port)); break;
        case PortType::Values:
            for (const Json& item : json.items) {
                reading.diagnostics->collect([&] { argument.sources.push_back(readSource(item, port)); });
            }
            break;
        case PortType::Numbers:
            for (const Json& item : json.items) {
                Argument& number = argument.items.emplace_back(Argument{&port, item.location, true});
                reading.diagnostics->collect([&] { readNumber(item, port, number, reading); });
            }
            break;
        case PortType::Effect: argument.effect = readEffect(json, port, reading); break;
        case PortType::Graph:
        case PortType::With: break;  // They are read together, once the node's other ports are.
        default: readText(json, port, argument, reading);
    }
}

}  // namespace

std::vector<Statement> readStatements(const Json& json, Reading& reading) {
    Diagnostics& diagnostics = *reading.diagnostics;
    std::vector<Statement> statements;
    if (const Json* file = json.find("file"); file != nullptr && file->is(Kind::String)) {
        rejectUnknownKeys(json, {"file"}, "key", "code", diagnostics);
        diagnostics.collect([&] {
            const SourcePtr source =
                reading.workspace->text(pathFrom(*reading.graph->source, file->text), file->location);
            statements = parseStatements({source->text, {source, 0}, {}}, diagnostics);
        });
        return statements;
    }
    // The strings of an array are lines, so a statement may run on while a bracket is open.
    Snippet lines{"", json.location, {}};
    for (const Json& line : json.is(Kind::Array) ? std::span(json.items) : std::span(&json, 1)) {
        if (!line.is(Kind::String)) {
            diagnostics.error(line.location, fmt::format("code cannot be {}", line.describe()),
                              R"(give a string, an array of strings, or { "file": "name.step" })");
            continue;
        }
        const Snippet snippet = line.snippet();
        lines.text += snippet.text + "\n";
        for (std::size_t at = 0; at <= snippet.text.size(); ++at) {
            lines.offsets.push_back(static_cast<std::uint32_t>(snippet.at(at).offset - json.location.offset));
        }
    }
    return parseStatements(lines, diagnostics);
}

Argument readArgument(const Json* json, const PortSpec& port, Reading& reading) {
    Argument argument{&port, json != nullptr ? json->location : Location(), json != nullptr};
    if (json == nullptr) {
        argument.constant = port.defaultValue;
    } else {
        reading.diagnostics->collect([&] { readGiven(*json, port, argument, reading); });
    }
    return argument;
}

std::vector<Argument> readArguments(const Json& object, std::span<const PortSpec> ports, std::string_view owner,
                                    std::string_view noun, const std::vector<std::string>& otherKeys,
                                    Reading& reading) {
    std::vector<std::string> keys = namesIn(ports);
    keys.insert(keys.end(), otherKeys.begin(), otherKeys.end());
    rejectUnknownKeys(object, keys, noun, owner, *reading.diagnostics);
    const auto isMisspelt = [&](const PortSpec& port) {
        return std::ranges::any_of(object.items, [&](const Json& member) {
            return std::ranges::find(keys, member.name) == keys.end() && !didYouMean(member.name, {port.name}).empty();
        });
    };
    std::vector<Argument> arguments;
    for (const PortSpec& port : ports) {
        Argument& argument = arguments.emplace_back(readArgument(object.find(port.name), port, reading));
        if (!argument.given) {
            argument.location = object.location;
        }
        if (!argument.given && port.required && !isMisspelt(port)) {
            reading.diagnostics->error(object.location, fmt::format("{} needs the {} `{}`", owner, noun, port.name),
                                       fmt::format("it takes {}. {}", port.typeName(), port.doc));
        }
    }
    return arguments;
}

}  // namespace kiln::graphs
