#include "nodes/node.h"

#include <algorithm>
#include <cmath>

namespace kiln {

const PortValue& Ports::operator[](std::string_view name) const { return values.at(spec->portIndex(name)); }

bool Ports::has(std::string_view name) const {
    const PortValue& given = (*this)[name];
    return given.constant || given.code.script || !given.values.empty();
}

const graphs::Constant& Ports::constant(std::string_view name) const { return (*this)[name].constant.value(); }

float Ports::real(std::string_view name) const { return static_cast<float>(constant(name).numbers[0]); }

double Ports::decimal(std::string_view name) const { return constant(name).decimal(); }

std::int32_t Ports::integer(std::string_view name) const {
    return static_cast<std::int32_t>(constant(name).numbers[0]);
}

std::size_t Ports::count(std::string_view name, std::size_t component) const {
    constexpr double largestCount = 1e18;  // A much larger number would not fit into the result.
    const double number = std::min(constant(name).numbers.at(component), largestCount);
    return static_cast<std::size_t>(std::floor(number + 0.5));
}

bool Ports::flag(std::string_view name) const { return integer(name) != 0; }

const std::string& Ports::text(std::string_view name) const { return constant(name).text; }

std::optional<vec3> Ports::optionalVec3(std::string_view name) const {
    if (!has(name)) {
        return std::nullopt;
    }
    return vector<3>(name);
}

int Ports::choiceIndex(std::string_view name) const {
    const std::vector<std::string>& choices = spec->ports.at(spec->portIndex(name)).choices;
    const auto chosen = std::find(choices.begin(), choices.end(), text(name));
    return static_cast<int>(chosen - choices.begin());
}

const Code& Ports::code(std::string_view name) const { return (*this)[name].code; }

std::optional<Code> Ports::optionalCode(std::string_view name) const {
    if (!has(name)) {
        return std::nullopt;
    }
    return code(name);
}

const Value& Ports::value(std::string_view name) const { return (*this)[name].values.at(0); }
const Geometry& Ports::geometry(std::string_view name) const { return *value(name).geometry(); }
const Image& Ports::image(std::string_view name) const { return *value(name).image(); }
const Terrain& Ports::terrain(std::string_view name) const { return *value(name).terrain(); }
const Voxels& Ports::voxels(std::string_view name) const { return *value(name).voxels(); }

std::vector<GeometryPtr> Ports::geometries(std::string_view name) const {
    std::vector<GeometryPtr> all;
    for (const Value& given : (*this)[name].values) {
        all.push_back(given.geometry());
    }
    return all;
}

vec4 Ports::vectorOf(const graphs::Constant& given) {
    return {given.numbers[0], given.numbers[1], given.numbers[2], given.numbers[3]};
}

void NodeType::addPort(PortSpec portSpec) { spec.ports.push_back(std::move(portSpec)); }

NodeType declareNode(std::string_view op, int version) {
    NodeType node;
    node.spec.op = op;
    node.spec.version = version;
    return node;
}

Value NodeType::run(const Ports& ports) const { return ownCook ? ownCook(ports) : cook(ports); }

std::string NodeType::shaperVersions() const {
    Shapers all = shapers;
    all.push_back(Shaper::Expressions);
    return versionsOf(all);
}

}  // namespace kiln
