// How a recipe's machine finds, reads and writes variables and vertices through pointers.
#include <fmt/core.h>

#include "recipe/machine.h"

namespace kiln::recipe {
namespace {

std::string describeMissingVertex(std::int64_t index, std::size_t vertexCount) {
    return fmt::format("index {} is out of range: the mesh has {} vertices", index, vertexCount);
}

}  // namespace

Datum Datum::ofModel(Model contents) { return {.model = std::make_shared<Model>(std::move(contents))}; }

Datum Datum::ofVertex(const Vertex& vertex) { return ofModel(Model(Parts{.vertices = {vertex}})); }

/// Gives the Mesh an empty model first, if it has none.
Model& Machine::modelOf(Datum& mesh) {
    if (!mesh.model) {
        mesh.model = std::make_shared<Model>();
    }
    return *mesh.model;
}

Model& Machine::modelAt(const Datum& pointer) { return modelOf(slots_[pointer.index()]); }

const Model& Machine::checkedModel(Datum& mesh) const {
    const Model& model = modelOf(mesh);
    const Model::IndexUse& highest = model.highestIndex;
    if (highest.site != nullptr && highest.index >= model.vertexCount()) {
        fail(*highest.site, describeMissingVertex(highest.index, model.vertexCount()));
    }
    return model;
}

std::size_t Machine::slotOf(const Code& variable) const {
    return variable.op == Op::Local ? firstLocal_ + variable.slot : variable.slot;
}

Datum Machine::addressOfVariable(const Code& variable) {
    if (variable.op == Op::Global && variable.slot >= globalsSet_) {
        fail(variable, "this is used before it is set", "move it above the top-level value that needs it");
    }
    const std::size_t slot = slotOf(variable);
    if (variable.type.kind != Kind::Vertex) {
        return Datum::ofNumber(static_cast<double>(slot));
    }

    // A Vertex is a model of one vertex, so its value is also a pointer to that vertex.
    Datum& vertex = slots_[slot];
    if (!vertex.model) {
        vertex = Datum::ofVertex(Vertex());
    }
    return vertex;
}

Datum Machine::addressOfVertex(const Code& place) {
    Datum pointer = evaluate(place.operands[0]);
    const double index = scalar(place.operands[1]);
    pointer.numbers = {index, 0, 0};

    const std::size_t vertexCount = modelOf(pointer).vertexCount();
    if (index < 0 || pointer.index() >= vertexCount) {
        fail(place, describeMissingVertex(static_cast<std::int64_t>(index), vertexCount));
    }
    return pointer;
}

Datum Machine::addressOf(const Code& place) {
    switch (place.op) {
        case Op::Local:
        case Op::Global: return addressOfVariable(place);
        case Op::VertexAt: return addressOfVertex(place);
        case Op::Deref: return evaluate(place.operands[0]);
        case Op::Field: {
            Datum pointer = addressOf(place.operands[0]);
            double& offset = pointer.numbers[1];
            offset += static_cast<double>(place.slot);
            return pointer;
        }
        default:
            // What remains is a temporary Vertex, such as a call's result, whose value is a pointer to its vertex.
            return evaluate(place);
    }
}

Datum Machine::load(const Datum& pointer, Kind kind) {
    if (pointer.model) {
        const Vertex& vertex = pointer.model->read(work).vertices[pointer.index()];
        if (kind == Kind::Vertex) {
            return Datum::ofVertex(vertex);
        }
        Datum value;
        std::copy_n(&vertex.numbers[pointer.offset()], widthOf(kind), value.numbers.begin());
        return value;
    }

    Datum& variable = slots_[pointer.index()];
    if (kind == Kind::F32) {
        // A float may be one component of a vector.
        return Datum::ofNumber(variable.numbers[pointer.offset()]);
    }
    if (kind == Kind::Mesh) {
        // The model is made now if it is missing, so that the variable and the loaded value share it.
        modelOf(variable);
    }
    return variable;
}

void Machine::store(const Datum& pointer, Kind kind, Datum value) {
    if (!pointer.model) {
        Datum& variable = slots_[pointer.index()];
        if (kind == Kind::F32) {
            variable.numbers[pointer.offset()] = value.numbers[0];
        } else {
            variable = std::move(value);
        }
        return;
    }

    Vertex& vertex = pointer.model->edit(work).vertices[pointer.index()];
    if (kind == Kind::Vertex) {
        vertex = value.model->read(work).vertices[0];
        return;
    }
    for (std::size_t component = 0; component < widthOf(kind); ++component) {
        vertex.numbers[pointer.offset() + component] = static_cast<float>(value.numbers[component]);
    }
}

}  // namespace kiln::recipe
