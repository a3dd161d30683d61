#include "ops/bodies/body_system.h"

#include <fmt/core.h>

#include <bit>
#include <numbers>

#include "ops/geo/flatten.h"
#include "ops/geo/instances.h"
#include "ops/geo/transform.h"
#include "ops/mesh/measure.h"
#include "ops/terrain/grid.h"
#include "system/module.h"
#include "system/process.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

constexpr float furthest = 1e6F;

std::vector<vec3> cornersOf(const Value& collider) {
    const Mesh mesh = collider.terrain() ? meshOf(*collider.terrain()) : surfaceOf(*collider.geometry());
    std::vector<vec3> corners(mesh.indices.size());
    std::ranges::transform(mesh.indices, corners.begin(),
                           [positions = mesh.vertices.positions()](std::uint32_t vertex) { return positions[vertex]; });
    return corners;
}

void addIfMissing(Attributes& points, const std::string& name, float value) {
    const Type type = bodyAttributes().types.at(name).value_or(Type::Float);
    if (!points.has(name)) {
        const Words same(points.size, isFloating(type) ? std::bit_cast<std::uint32_t>(value) : 0);
        points.columns[name] = widthOf(type) == 3 ? Column{type, {same, same, same}} : Column{type, {same}};
    } else if (points.at(name).type != type) {
        throw CookError(
            fmt::format("attribute `{}` must be of type {}, not {}", name, nameOf(type), nameOf(points.at(name).type)),
            "", "in");
    }
}

/// Bullet gives up on a body that is far away or absurdly fast, and says nothing.
void expectSane(const BodyState& state, std::size_t row) {
    const float largest =
        std::max({glm::length(state.position), glm::length(state.velocity), glm::length(state.turning)});
    if (largest > furthest || std::isnan(largest) || state.mass < 0 || state.mass > 1e15F) {
        throw CookError(fmt::format("body {} {}", row,
                                    state.mass < 0 ? "has a negative mass" : "is too far away, too fast or too heavy"),
                        "positions and speeds are limited to 1,000,000");
    }
}

}  // namespace

const graphs::AttributeTypes& bodyAttributes() {
    static const graphs::AttributeTypes types{{{"mass", Type::Float},
                                               {"friction", Type::Float},
                                               {"bounce", Type::Float},
                                               {"release", Type::Float},
                                               {"drag", Type::Float},
                                               {"turning", Type::Vec3},
                                               {"asleep", Type::Bool}}};
    return types;
}

std::string physicsVersion() {
    return "Bullet " KILN_BULLET_VERSION " on " KILN_PROCESSOR " with " + system::cLibrary();
}

BodySystem::BodySystem(const Geometry& model, const Setup& setup, Code birth, Code step)
    : bodies_(flattened(model)), world_(system::module<PhysicsModule>().makeWorld()) {
    Attributes& points = bodies_.points;
    expectMemory(static_cast<double>(points.size) * 4000);
    if (!points.has("mass")) {
        const std::vector<Solid> solids = measure(setup.shape);
        std::ranges::transform(solidOf_, points.create<1>("mass").components[0],
                               [&](std::size_t solid) { return solids[solid].volume * setup.density; });
    }
    points.columns["velocity"] = points.get("velocity");
    for (const auto& [name, value] : {std::pair("mass", 0.0F),
                                      {"friction", 0.6F},
                                      {"bounce", 0.1F},
                                      {"release", -1e6F},
                                      {"drag", 1.0F},
                                      {"turning", 0.0F},
                                      {"asleep", 0.0F}}) {
        addIfMissing(points, name, value);
    }
    birth.moment.dt = step.moment.dt = 0;
    birth.run(points);
    step.run(points);

    solids_ = measure(setup.shape);
    std::ranges::for_each(solids_, [&](const Solid& solid) { world_->addShape(setup.shape, solid.points); });
    std::ranges::for_each(setup.planes, [&](vec4 plane) { world_->addPlane(plane); });
    for (const Value& collider : setup.colliders) {
        if (const std::vector<vec3> corners = cornersOf(collider); !corners.empty()) {
            world_->addTriangles(corners);
        }
    }
    const std::vector<BodyState> states = statesAt(std::numeric_limits<double>::lowest());
    for (std::size_t row = 0; row < states.size(); ++row) {
        world_->addBody(solidOf_[row], states[row]);
    }
}

std::vector<BodySystem::Solid> BodySystem::measure(BodyShape kind) {
    std::vector<Solid> solids;
    std::map<std::tuple<std::uint32_t, float, float, float>, std::size_t> known;
    solidOf_.clear();
    for (std::size_t row = 0; row < bodies_.points.size; ++row) {
        const vec3 scale = bodies_.points.view<3>("scale")[row];
        const auto [entry, isNew] =
            known.try_emplace({bodies_.shapeIndices[row], scale.x, scale.y, scale.z}, solids.size());
        solidOf_.push_back(entry->second);
        if (!isNew) {
            continue;
        }
        const Mesh mesh =
            transformed(bodies_.shapes[bodies_.shapeIndices[row]]->mesh.value(), Pose{.scale = scale}.affine());
        const Box box = boundsOf(mesh.vertices.at("position"));
        if (glm::length(box.size()) > furthest) {
            throw CookError(fmt::format("body {} is more than 1,000,000 metres wide", row), "", "in");
        }
        const vec3 size = glm::max(box.size(), 2e-3F);
        const float widest = std::max({size.x, size.y, size.z});
        Solid solid{box.center(), size.x * size.y * size.z, (size.x * size.y + size.y * size.z + size.z * size.x) / 2};
        if (kind == BodyShape::Sphere) {
            solid.area = std::numbers::pi_v<float> * widest * widest / 4;
            solid.volume = solid.area * widest * 2 / 3;
        } else if (const Bulk bulk = bulkOf(mesh);
                   kind == BodyShape::Hull && bulk.volume > 1e-3 * solid.volume && box.holds(bulk.centre)) {
            solid = {bulk.centre, static_cast<float>(bulk.volume), static_cast<float>(bulk.area / 4)};
        }
        for (std::size_t vertex = 0; vertex < mesh.vertices.size; ++vertex) {
            solid.points.push_back(mesh.vertices.positions()[vertex] - solid.centre);
        }
        solids.push_back(std::move(solid));
    }
    return solids;
}

std::vector<BodyState> BodySystem::statesAt(double time) const {
    const Attributes& points = bodies_.points;
    const Poses poses(points);
    const auto number = [&](const char* name, std::size_t row) { return points.at(name).floats()[row]; };
    std::vector<BodyState> states(points.size);
    for (std::size_t row = 0; row < points.size; ++row) {
        const Pose pose = poses[row];
        const bool isUntouched =
            !shown_.empty() && shown_[row].translation == pose.translation && shown_[row].rotation == pose.rotation;
        states[row] = {isUntouched ? world_->state(row).position
                                   : pose.translation + matrixOf(pose.rotation) * solids_[solidOf_[row]].centre,
                       pose.rotation,
                       points.view<3>("velocity")[row],
                       points.view<3>("turning")[row],
                       number("mass", row),
                       std::max(number("friction", row), 0.0F),
                       std::clamp(number("bounce", row), 0.0F, 1.0F),
                       points.at("asleep").components[0][row] != 0};
        expectSane(states[row], row);
        states[row].mass = time >= number("release", row) ? states[row].mass : 0;
    }
    return states;
}

void BodySystem::blow(std::vector<BodyState>& states, const Field& wind, float dt) const {
    constexpr float airDensity = 1.2F;
    Column centres = Column::make(Type::Vec3, states.size());
    for (std::size_t row = 0; row < states.size(); ++row) {
        edit<3>(centres).set(row, states[row].position);
    }
    const Column winds = wind.at(centres);
    const auto drags = bodies_.points.at("drag").floats();
    for (std::size_t row = 0; row < states.size(); ++row) {
        BodyState& state = states[row];
        if (state.mass > 0 && !state.isAsleep) {
            // The exact solution for a force that grows with the square of speed, so no gust can overshoot.
            const vec3 past = view<3>(winds)[row] - state.velocity;
            const float grip =
                airDensity / 2 * std::max(drags[row], 0.0F) * solids_[solidOf_[row]].area * glm::length(past) * dt;
            state.velocity += past * (grip / (state.mass + grip));
        }
    }
}

void BodySystem::readBack() {
    Attributes& points = bodies_.points;
    const auto positions = edit<3>(points.columns.at("position"));
    const auto rotations = points.create<4>("rotation");
    const auto velocities = points.create<3>("velocity");
    const auto turnings = points.create<3>("turning");
    std::uint32_t* asleep = points.columns.at("asleep").components[0].edit();
    shown_.resize(points.size);
    for (std::size_t row = 0; row < points.size; ++row) {
        const BodyState& state = world_->state(row);
        if (state.mass > 0) {
            positions.set(row, state.position - matrixOf(state.rotation) * solids_[solidOf_[row]].centre);
        }
        rotations.set(row, state.rotation);
        velocities.set(row, state.velocity);
        turnings.set(row, state.turning);
        asleep[row] = state.isAsleep ? 1 : 0;
        shown_[row] = {positions[row], state.rotation};
    }
}

void BodySystem::advance(double from, double to, const Surroundings& surroundings) {
    const auto dt = static_cast<float>(to - from);
    std::vector<BodyState> states = statesAt((from + to) / 2);
    for (BodyState& state : states) {
        state.isAsleep = state.isAsleep && (!surroundings.waking || !surroundings.waking->holds(state.position));
    }
    if (surroundings.wind) {
        blow(states, *surroundings.wind, dt);
    }
    for (std::size_t row = 0; row < states.size(); ++row) {
        world_->set(row, states[row]);
    }
    contacts_.add(pointsOf(world_->step(dt, surroundings.gravity, surroundings.gentlestContact)), to);
    readBack();
    Code step = surroundings.step;
    step.moment.dt = dt;
    step.run(bodies_.points);
}

Attributes BodySystem::pointsOf(std::span<const BodyContact> contacts) const {
    std::vector<std::uint32_t> rows(contacts.size());
    std::ranges::transform(contacts, rows.begin(), &BodyContact::body);
    Attributes points = gather(bodies_.points, rows);
    points.columns["body"] = points.at("id");
    points.columns["ago"] = Attributes{points.size, {}}.get("ago");
    const auto positions = points.create<3>("position");
    const auto normals = points.create<3>("normal");
    float* speeds = points.create<1>("speed").components[0];
    for (std::size_t at = 0; at < contacts.size(); ++at) {
        positions.set(at, contacts[at].position);
        normals.set(at, contacts[at].normal);
        speeds[at] = contacts[at].speed;
    }
    return points;
}

Attributes BodySystem::contacts() const { return contacts_.points(pointsOf({})); }

}  // namespace kiln
