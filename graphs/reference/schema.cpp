#include <nlohmann/json.hpp>

#include "procgraph/graph.h"
#include "reference/reference.h"

namespace kiln::graphs {
namespace {

using Schema = nlohmann::ordered_json;

Schema typed(const char* type) { return {{"type", type}}; }
Schema arrayOf(const Schema& item) { return {{"type", "array"}, {"items", item}}; }
Schema mapOf(const Schema& value) { return {{"type", "object"}, {"additionalProperties", value}}; }
Schema anyOf(const std::vector<Schema>& options) { return {{"anyOf", options}}; }
Schema matching(const char* pattern) { return {{"type", "string"}, {"pattern", pattern}}; }

Schema closed(const Schema& properties, const std::vector<std::string>& required) {
    return {{"type", "object"}, {"properties", properties}, {"required", required}, {"additionalProperties", false}};
}

Schema codeSchema() {
    return anyOf({typed("string"), arrayOf(typed("string")), closed({{"file", typed("string")}}, {"file"})});
}

Schema numberSchema(const PortSpec& port) {
    Schema number = typed(port.number == Type::Bool ? "boolean" : "number");
    if (port.min) {
        number["minimum"] = *port.min;
    }
    if (port.max) {
        number["maximum"] = *port.max;
    }
    std::vector<Schema> options{number, typed("string")};
    if (const std::size_t width = widthOf(port.number); width > 1) {
        Schema vector = arrayOf(anyOf(options));
        vector["minItems"] = port.isColor ? 3 : width;
        vector["maxItems"] = width;
        options.push_back(vector);
    }
    return anyOf(options);
}

Schema valueSchema(const PortSpec& port) {
    switch (port.type) {
        case PortType::Number: return numberSchema(port);
        case PortType::Expression: return anyOf({numberSchema(port), arrayOf(typed("string"))});
        case PortType::Numbers: return arrayOf(numberSchema(port));
        case PortType::Choice: return anyOf({{{"enum", port.choices}}, matching("^\\$")});
        case PortType::Code: return codeSchema();
        case PortType::Value: return matching("^[@$]");
        case PortType::Values: return arrayOf(matching("^[@$]"));
        case PortType::With: return typed("object");
        default: return typed("string");
    }
}

Schema objectSchema(std::span<const PortSpec> ports, Schema properties = Schema::object()) {
    std::vector<std::string> required;
    for (const PortSpec& port : ports) {
        Schema& property = properties[port.name] = valueSchema(port);
        property["description"] = port.doc;
        if (port.defaultValue) {
            property["default"] =
                port.takesText() ? Schema(port.defaultValue->text) : Schema::parse(port.defaultValue->print());
        }
        if (port.required) {
            required.push_back(port.name);
        }
    }
    return closed(properties, required);
}

Schema schemaOf(const NodeSpec& spec) {
    Schema schema = objectSchema(spec.ports, {{"op", {{"const", spec.op}}}, {"doc", typed("string")}});
    schema["required"].push_back("op");
    schema["description"] = spec.doc;
    return schema;
}

std::string print(const Schema& body) {
    Schema schema{{"$schema", "http://json-schema.org/draft-07/schema#"}};
    schema.update(body);
    return schema.dump(2) + "\n";
}

}  // namespace

std::string nodeSchema(const NodeSpec& spec) { return print(schemaOf(spec)); }

std::string graphSchema(const NodeSpecs& specs, std::span<const PortSpec> previewPorts) {
    std::vector<Schema> nodes;
    for (const NodeSpec* spec : specs) {
        nodes.push_back(schemaOf(*spec));
    }
    const Schema input = closed({{"type", {{"enum", inputTypeNames()}}},
                                 {"doc", typed("string")},
                                 {"default", true},
                                 {"min", typed("number")},
                                 {"max", typed("number")},
                                 {"step", typed("number")},
                                 {"choices", arrayOf(typed("string"))}},
                                {"type"});
    const Schema output =
        objectSchema(outputPorts(), {{"doc", typed("string")},
                                     {"lods", arrayOf(objectSchema(lodPorts()))},
                                     {"keep", arrayOf(typed("string"))},
                                     {"precision", mapOf(anyOf({typed("number"), typed("string")}))}});
    return print(closed({{"procGraph", {{"const", 1}}},
                         {"doc", typed("string")},
                         {"$schema", typed("string")},
                         {"preview", objectSchema(previewPorts)},
                         {"inputs", mapOf(input)},
                         {"define", codeSchema()},
                         {"imports", anyOf({typed("string"), arrayOf(typed("string"))})},
                         {"timeline", objectSchema(timelinePorts())},
                         {"nodes", mapOf({{"oneOf", nodes}})},
                         {"outputs", mapOf(output)}},
                        {"procGraph", "outputs"}));
}

}  // namespace kiln::graphs
