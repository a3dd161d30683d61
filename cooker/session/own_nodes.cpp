#include "session/own_nodes.h"

#include <fmt/core.h>

#include <set>

#include "eval/inputs.h"
#include "expression/lexer.h"
#include "session/own_geometry.h"

namespace kiln {
namespace {

using graphs::InputError;
using graphs::PortSpec;
using runtime::InputType;

graphs::Contents contentsTakenAs(OwnNode::Kind kind) {
    return kind == OwnNode::Kind::Mesh ? holds::model : holds::points;
}

PortSpec portOfType(const runtime::Input& input, const std::string& doc) {
    switch (input.type) {
        case InputType::Int: return port::integer(input.name, doc);
        case InputType::Float: return port::real(input.name, doc);
        case InputType::Bool: return port::number(input.name, Type::Bool, doc);
        case InputType::Vec2: return port::vec2(input.name, doc);
        case InputType::Vec3: return port::vec3(input.name, doc);
        case InputType::Vec4: return port::number(input.name, Type::Vec4, doc);
        case InputType::Color: return port::color(input.name, doc);
        case InputType::String: return {input.name, graphs::PortType::Text, doc};
        case InputType::Enum: break;
    }
    if (input.choices.empty()) {
        throw InputError({}, fmt::format("the enum `{}` needs choices", input.name));
    }
    return port::choice(input.name, input.choices, doc);
}

PortSpec portOfParam(const OwnNode::Param& param) {
    const runtime::Input& input = param.declaration;
    PortSpec spec = portOfType(input, param.doc);
    spec.min = input.min;
    spec.max = input.max;
    spec.step = input.step;
    if (!input.defaultValue) {
        return spec;
    }

    const auto resolved = runtime::resolveParams({input}, {});
    if (!resolved) {
        throw InputError({}, resolved.error().message);
    }
    const runtime::Param& value = resolved->at(input.name);
    spec.defaultValue =
        spec.takesText() ? graphs::Constant::ofText(value.text) : graphs::Constant::of(spec.numberType, value.numbers);
    spec.required = false;
    return spec;
}

void checkOwnNames(const graphs::NodeSpec& spec) {
    const std::size_t dot = spec.op.find('.');
    const bool hasTwoNames = dot != std::string::npos && graphs::isIdentifier(spec.op.substr(0, dot)) &&
                             graphs::isIdentifier(spec.op.substr(dot + 1));
    if (!hasTwoNames) {
        throw InputError({}, fmt::format("`{}` is no name for an op", spec.op), "write it as in `studio.twist`");
    }
    // Every node of a graph has these two keys.
    std::set<std::string> taken{"op", "doc"};
    for (const PortSpec& declared : spec.ports) {
        const bool isNew = taken.insert(declared.name).second;
        if (!isNew || !graphs::isIdentifier(declared.name)) {
            throw InputError({}, fmt::format("`{}` cannot have a port named `{}`", spec.op, declared.name),
                             "give each port a name of its own, of letters, digits and `_`");
        }
    }
}

OwnArguments argumentsOf(const OwnNode& node, const Ports& ports) {
    graphs::Literals literals;
    for (const OwnNode::Param& param : node.params) {
        literals[param.declaration.name] = ports.constant(param.declaration.name);
    }
    OwnArguments arguments{toRuntime(literals)};
    for (const OwnNode::Input& input : node.inputs) {
        arguments.inputs[input.name] = toOwnGeometry(ports.geometry(input.name), input.kind);
    }
    return arguments;
}

Value cookOwnNode(const OwnNode& node, const Ports& ports) {
    const OwnArguments arguments = argumentsOf(node, ports);
    OwnGeometry made;
    try {
        made = node.cook(arguments);
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        throw CookError(error.what());
    } catch (...) {
        throw CookError("its function threw something that is no std::exception");
    }

    if (node.makes == OwnNode::Kind::Points) {
        return pointsFromOwn(made);
    }
    std::vector<MaterialRef> materials(1);
    if (!node.inputs.empty() && node.inputs.front().kind == OwnNode::Kind::Mesh) {
        materials = wholeMeshOf(ports.geometry(node.inputs.front().name)).materials;
    }
    return meshFromOwn(made, std::move(materials));
}

}  // namespace

NodeType nodeTypeOf(OwnNode node) {
    NodeType type;
    type.spec.op = node.op;
    type.spec.version = node.version;
    type.spec.doc = node.doc;
    type.spec.makes = node.makes == OwnNode::Kind::Mesh ? holds::mesh : holds::points;
    // Which attributes the op writes shows only when it runs.
    type.spec.adds.open = true;
    for (const OwnNode::Input& input : node.inputs) {
        type.spec.ports.push_back(port::value(input.name, contentsTakenAs(input.kind), input.doc));
    }
    for (const OwnNode::Param& param : node.params) {
        type.spec.ports.push_back(portOfParam(param));
    }
    checkOwnNames(type.spec);
    if (!node.cook) {
        throw InputError({}, fmt::format("`{}` has no `cook` function", node.op));
    }

    type.ownCook = [own = std::move(node)](const Ports& ports) { return cookOwnNode(own, ports); };
    return type;
}

}  // namespace kiln
