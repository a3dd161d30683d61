#include "recipe/natives.h"

#include <fmt/core.h>

namespace kiln::recipe {
namespace {

constexpr const char* needsTrianglesProblem = "must be triangles, not a path or points";

std::vector<Native> listNatives() {
    NativesByName byName = geometryNatives();
    byName.merge(mathNatives());
    std::vector<Native> ordered;
    for (const graphs::recipe::Builtin& builtin : graphs::recipe::builtins()) {
        ordered.push_back(byName.at(builtin.name));
    }
    return ordered;
}

}  // namespace

const std::vector<Native>& allNatives() {
    static const std::vector<Native> all = listNatives();
    return all;
}

void NativeCall::refuse(std::size_t argument, const std::string& problem) const {
    const graphs::recipe::Builtin& called = graphs::recipe::builtins()[site->slot];
    machine->fail(site->operands[argument],
                  fmt::format("argument {} of `{}({})` {}", argument + 1, called.name, called.parameters, problem));
}

float NativeCall::real(std::size_t argument, float least) const {
    const float value = arguments[argument].real();
    if (!std::isfinite(value)) {
        refuse(argument, fmt::format("is {}, and must be finite", value));
    }
    if (value < least) {
        refuse(argument, fmt::format("is {}, and must be at least {}", value, least));
    }
    return value;
}

std::size_t NativeCall::count(std::size_t argument, float least) const {
    // The float is only checked, because it would round a large count.
    real(argument, least);
    return arguments[argument].index();
}

const Model& NativeCall::model(std::size_t argument) const { return machine->checkedModel(arguments[argument]); }

const Parts& NativeCall::parts(std::size_t argument) const { return model(argument).read(machine->work); }

const Parts& NativeCall::triangleParts(std::size_t argument) const {
    const Model& given = model(argument);
    if (given.vertexCount() > 0 && given.isPath()) {
        refuse(argument, needsTrianglesProblem);
    }
    return given.read(machine->work);
}

const Parts& NativeCall::pathParts(std::size_t argument) const {
    const Model& given = model(argument);
    if (given.vertexCount() > 0 && !given.isPath()) {
        refuse(argument, "must be a path or points, not triangles");
    }
    return given.read(machine->work);
}

Parts& NativeCall::partsToGrow() const {
    Model& target = machine->modelAt(arguments[0]);
    if (target.isPath()) {
        refuse(0, needsTrianglesProblem);
    }
    Parts& editable = target.edit(machine->work);
    expectRoom(static_cast<double>(editable.vertices.size()), static_cast<double>(editable.triangles.size()));
    return editable;
}

Datum NativeCall::meshResult(Parts parts) const {
    constexpr std::uint64_t workOfCall = 200;
    machine->work += workOfCall + parts.vertices.size();
    return Datum::ofModel(Model(std::move(parts)));
}

}  // namespace kiln::recipe
