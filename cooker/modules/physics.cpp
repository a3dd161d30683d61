#include "modules/physics.h"

#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "system/module.h"

namespace kiln {
namespace {

btVector3 toBullet(vec3 vector) { return {vector.x, vector.y, vector.z}; }
vec3 fromBullet(const btVector3& vector) { return {vector.x(), vector.y(), vector.z()}; }

btTransform placementOf(const BodyState& state) {
    const btQuaternion turn(state.rotation.x, state.rotation.y, state.rotation.z, state.rotation.w);
    return btTransform(turn.length2() > 0 ? turn.normalized() : btQuaternion::getIdentity(), toBullet(state.position));
}

/// Bullet multiplies the two sides' friction and bounce. Here a body has its own against the scenery, and two bodies
/// have their mean.
class Solver : public btSequentialImpulseConstraintSolver {
public:
    btScalar solveGroup(btCollisionObject** bodies, int bodyCount, btPersistentManifold** pairs, int pairCount,
                        btTypedConstraint** joints, int jointCount, const btContactSolverInfo& settings,
                        btIDebugDraw* drawer, btDispatcher* dispatcher) override {
        for (btPersistentManifold* pair : std::span(pairs, static_cast<std::size_t>(pairCount))) {
            const btCollisionObject* one = pair->getBody0()->getUserIndex() >= 0 ? pair->getBody0() : pair->getBody1();
            const btCollisionObject* other = pair->getBody1()->getUserIndex() >= 0 ? pair->getBody1() : one;
            for (int at = 0; at < pair->getNumContacts(); ++at) {
                pair->getContactPoint(at).m_combinedFriction = (one->getFriction() + other->getFriction()) / 2;
                pair->getContactPoint(at).m_combinedRestitution = (one->getRestitution() + other->getRestitution()) / 2;
            }
        }
        return btSequentialImpulseConstraintSolver::solveGroup(bodies, bodyCount, pairs, pairCount, joints, jointCount,
                                                               settings, drawer, dispatcher);
    }
};

/// Bullet rounds a hull by its margin, so the hull is shrunk by as much: pieces that fit together then do not overlap.
std::unique_ptr<btCollisionShape> hullAround(std::span<const vec3> points, float margin) {
    btConvexHullComputer hull;
    const float shrunk = hull.compute(&points[0].x, sizeof(vec3), static_cast<int>(points.size()), margin, 0.25F);
    if (shrunk < 0 || hull.vertices.size() == 0) {
        hull.compute(&points[0].x, sizeof(vec3), static_cast<int>(points.size()), 0, 0);
    }
    auto shape = std::make_unique<btConvexHullShape>();
    // Each corner costs time in every contact, so the furthest from those so far is added until the rest hardly matter.
    constexpr int mostCorners = 200;
    const std::span corners(&hull.vertices[0], static_cast<std::size_t>(hull.vertices.size()));
    std::vector<float> gaps(corners.size(), std::numeric_limits<float>::max());
    for (auto widest = gaps.begin(); *widest > margin / 4 && shape->getNumPoints() < mostCorners;
         widest = std::ranges::max_element(gaps)) {
        const btVector3& added = corners[static_cast<std::size_t>(widest - gaps.begin())];
        shape->addPoint(added, false);
        std::ranges::transform(corners, gaps, gaps.begin(), [&](const btVector3& corner, float gap) {
            return std::min(gap, corner.distance(added));
        });
    }
    shape->setMargin(shrunk > 0 ? shrunk : margin);
    shape->recalcLocalAabb();
    return shape;
}

class BulletWorld : public PhysicsWorld {
public:
    BulletWorld() {
        world_.getDispatchInfo().m_deterministicOverlappingPairs = true;
        world_.getDispatchInfo().m_allowedCcdPenetration = 0.002F;
        btContactSolverInfo& settings = world_.getSolverInfo();
        settings.m_numIterations = 20;
        settings.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
        settings.m_splitImpulsePenetrationThreshold = -0.002F;
        settings.m_restitutionVelocityThreshold = 0.5F;
    }

    void addPlane(vec4 plane) override {
        addScenery(std::make_unique<btStaticPlaneShape>(toBullet(vec3(plane)), plane.w));
    }

    void addTriangles(std::span<const vec3> corners) override {
        btTriangleMesh& mesh = meshes_.emplace_back();
        for (std::size_t at = 0; at < corners.size(); at += 3) {
            mesh.addTriangle(toBullet(corners[at]), toBullet(corners[at + 1]), toBullet(corners[at + 2]));
        }
        // The quantised tree has room for 2^21 triangles.
        addScenery(std::make_unique<btBvhTriangleMeshShape>(&mesh, corners.size() < 6'000'000));
    }

    void addShape(BodyShape kind, std::span<const vec3> points) override {
        vec3 half(1e-3F);
        std::ranges::for_each(points, [&](vec3 point) { half = glm::max(half, glm::abs(point)); });
        const float thinnest = std::min({half.x, half.y, half.z});
        // A sharp corner of a hull is rounded off by several margins, and would sink into the floor by as much.
        const float margin = std::min(0.02F, thinnest / (kind == BodyShape::Hull ? 60.0F : 10.0F));
        Shape& shape = shapes_.emplace_back(Shape{nullptr, thinnest});
        if (kind == BodyShape::Hull) {
            shape.shape = hullAround(points, margin);
        } else if (kind == BodyShape::Box) {
            shape.shape = std::make_unique<btBoxShape>(toBullet(half));
            shape.shape->setMargin(margin);
        } else {
            shape.shape = std::make_unique<btSphereShape>(std::max({half.x, half.y, half.z}));
        }
    }

    void addBody(std::size_t shape, const BodyState& state) override {
        btRigidBody& body =
            *bodies_.emplace_back(std::make_unique<btRigidBody>(0.0F, nullptr, shapes_.at(shape).shape.get()));
        body.setUserIndex(static_cast<int>(states_.size()));
        body.setCenterOfMassTransform(placementOf(state));
        body.setSleepingThresholds(0.08F, 0.2F);
        // A fast body is swept as a small ball, so that it cannot pass through a floor in one step.
        body.setCcdMotionThreshold(shapes_[shape].thinnest / 2);
        body.setCcdSweptSphereRadius(shapes_[shape].thinnest * 0.8F);
        world_.addRigidBody(&body);
        states_.push_back({state.position, state.rotation});
        set(states_.size() - 1, state);
    }

    const BodyState& state(std::size_t body) const override { return states_[body]; }

    void set(std::size_t index, const BodyState& state) override {
        btRigidBody& body = *bodies_[index];
        const BodyState old = std::exchange(states_[index], state);
        const bool isMoved = state.position != old.position || state.rotation != old.rotation;
        const bool isPushed = state.velocity != old.velocity || state.turning != old.turning;
        if (isMoved) {
            body.setCenterOfMassTransform(placementOf(state));
            world_.updateSingleAabb(&body);
        }
        if (state.mass != old.mass) {
            setMass(body, state.mass);
        }
        body.setFriction(state.friction);
        body.setRestitution(state.bounce);
        if (state.mass == 0) {
            return;
        }
        body.setLinearVelocity(toBullet(state.velocity));
        body.setAngularVelocity(toBullet(state.turning));
        if (state.isAsleep && !isMoved && !isPushed) {
            body.forceActivationState(ISLAND_SLEEPING);
        } else if (old.isAsleep || old.mass == 0) {
            body.activate(true);
        }
    }

    std::vector<BodyContact> step(float dt, vec3 gravity, float gentlest) override {
        // The world's own setter passes over sleeping bodies.
        std::ranges::for_each(bodies_, [&](const auto& body) { body->setGravity(toBullet(gravity)); });
        world_.stepSimulation(dt, 0);
        std::vector<BodyContact> contacts;
        for (int at = 0; at < dispatcher_.getNumManifolds(); ++at) {
            if (const auto contact = hardestIn(*dispatcher_.getManifoldByIndexInternal(at));
                contact && contact->speed > gentlest) {
                contacts.push_back(*contact);
            }
        }
        std::ranges::stable_sort(contacts, {}, &BodyContact::body);
        for (std::size_t index = 0; index < bodies_.size(); ++index) {
            readBack(*bodies_[index], states_[index]);
        }
        return contacts;
    }

private:
    struct Shape {
        std::unique_ptr<btCollisionShape> shape;
        float thinnest;
    };

    void addScenery(std::unique_ptr<btCollisionShape> shape) {
        world_.addRigidBody(scenery_.emplace_back(std::make_unique<btRigidBody>(0.0F, nullptr, shape.get())).get());
        sceneryShapes_.push_back(std::move(shape));
    }

    /// A body changes between still and moving only outside the world.
    void setMass(btRigidBody& body, float mass) {
        btVector3 inertia(0, 0, 0);
        body.getCollisionShape()->calculateLocalInertia(mass, inertia);
        const bool changesKind = body.isStaticObject() != (mass == 0);
        if (changesKind) {
            world_.removeRigidBody(&body);
            body.setLinearVelocity({0, 0, 0});
            body.setAngularVelocity({0, 0, 0});
        }
        body.setMassProps(mass, inertia);
        body.updateInertiaTensor();
        if (changesKind) {
            world_.addRigidBody(&body);
        }
    }

    static void readBack(const btRigidBody& body, BodyState& state) {
        if (state.mass == 0 || (state.isAsleep && !body.isActive())) {
            return;
        }
        const btQuaternion turn = body.getOrientation();
        const vec4 rotation(turn.x(), turn.y(), turn.z(), turn.w());
        state.position = fromBullet(body.getCenterOfMassPosition());
        // Of the two quaternions for one turn, the one nearer the last is cheaper to store and right to blend.
        state.rotation = glm::dot(rotation, state.rotation) < 0 ? -rotation : rotation;
        state.velocity = fromBullet(body.getLinearVelocity());
        state.turning = fromBullet(body.getAngularVelocity());
        state.isAsleep = !body.isActive();
    }

    /// As it was before the step.
    vec3 velocityAt(const btCollisionObject& object, vec3 point) const {
        if (object.isStaticObject()) {
            return vec3(0);
        }
        const BodyState& state = states_[static_cast<std::size_t>(object.getUserIndex())];
        return state.velocity + glm::cross(state.turning, point - state.position);
    }

    std::optional<BodyContact> hardestIn(const btPersistentManifold& pair) const {
        const btCollisionObject& one = *pair.getBody0();
        const btCollisionObject& other = *pair.getBody1();
        std::optional<BodyContact> hardest;
        for (int at = 0; at < pair.getNumContacts(); ++at) {
            const btManifoldPoint& point = pair.getContactPoint(at);
            const vec3 position = fromBullet(point.getPositionWorldOnB());
            const vec3 normal = fromBullet(point.m_normalWorldOnB);
            const float speed = glm::dot(velocityAt(other, position) - velocityAt(one, position), normal);
            if (point.getAppliedImpulse() > 0 && speed > (hardest ? hardest->speed : 0)) {
                const bool isFirst = !one.isStaticObject();
                hardest = {static_cast<std::uint32_t>((isFirst ? one : other).getUserIndex()), position,
                           isFirst ? normal : -normal, speed};
            }
        }
        return hardest;
    }

    // The world is destroyed first, while all that it points at is still there.
    std::deque<btTriangleMesh> meshes_;
    std::vector<std::unique_ptr<btCollisionShape>> sceneryShapes_;
    std::vector<Shape> shapes_;
    std::vector<std::unique_ptr<btRigidBody>> scenery_;
    std::vector<std::unique_ptr<btRigidBody>> bodies_;
    std::vector<BodyState> states_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broadphase_;
    Solver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

}  // namespace
}  // namespace kiln

KILN_MODULE_TABLE {
    static const kiln::PhysicsModule table{
        []() -> std::unique_ptr<kiln::PhysicsWorld> { return std::make_unique<kiln::BulletWorld>(); }};
    return &table;
}
