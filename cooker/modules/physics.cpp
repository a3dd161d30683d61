#include "modules/physics.h"

#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <optional>
#include <utility>

#include "system/module.h"

namespace kiln {
namespace {

btVector3 toBullet(vec3 vector) { return {vector.x, vector.y, vector.z}; }
vec3 fromBullet(const btVector3& vector) { return {vector.x(), vector.y(), vector.z()}; }

btTransform placementOf(const BodyState& state) {
    const btQuaternion rotation(state.rotation.x, state.rotation.y, state.rotation.z, state.rotation.w);
    const btQuaternion unitRotation = rotation.length2() > 0 ? rotation.normalized() : btQuaternion::getIdentity();
    return btTransform(unitRotation, toBullet(state.position));
}

/// A body's user index is its number. Scenery keeps Bullet's default of -1.
bool isScenery(const btCollisionObject& object) { return object.getUserIndex() < 0; }

/// Bullet multiplies the two sides' friction and bounce. Here a body has its own against the scenery, and two bodies
/// have their mean.
void setCombinedMaterial(btPersistentManifold& manifold) {
    const btCollisionObject* first = manifold.getBody0();
    const btCollisionObject* second = manifold.getBody1();
    if (isScenery(*first)) {
        first = second;
    } else if (isScenery(*second)) {
        second = first;
    }

    for (int index = 0; index < manifold.getNumContacts(); ++index) {
        btManifoldPoint& point = manifold.getContactPoint(index);
        point.m_combinedFriction = (first->getFriction() + second->getFriction()) / 2;
        point.m_combinedRestitution = (first->getRestitution() + second->getRestitution()) / 2;
    }
}

/// Bullet's solver, with Kiln's rule for combining friction and bounce.
class Solver : public btSequentialImpulseConstraintSolver {
public:
    // NOLINTNEXTLINE(readability-function-size): Bullet fixes the parameters of this override.
    btScalar solveGroup(btCollisionObject** bodies, int bodyCount, btPersistentManifold** manifolds, int manifoldCount,
                        btTypedConstraint** joints, int jointCount, const btContactSolverInfo& settings,
                        btIDebugDraw* drawer, btDispatcher* dispatcher) override {
        for (int index = 0; index < manifoldCount; ++index) {
            setCombinedMaterial(*manifolds[index]);
        }
        return btSequentialImpulseConstraintSolver::solveGroup(bodies, bodyCount, manifolds, manifoldCount, joints,
                                                               jointCount, settings, drawer, dispatcher);
    }
};

/// Each corner costs time in every contact. So the corner that is furthest from those added so far goes next, until
/// the rest are within `tolerance`.
void addFurthestCorners(std::span<const btVector3> corners, float tolerance, btConvexHullShape& shape) {
    constexpr int maxCorners = 200;

    // A corner's gap is its distance to the nearest corner that has been added.
    std::vector<float> gaps(corners.size(), std::numeric_limits<float>::max());
    std::size_t furthest = 0;
    while (gaps[furthest] > tolerance && shape.getNumPoints() < maxCorners) {
        const btVector3& added = corners[furthest];
        shape.addPoint(added, /*recalculateLocalAabb=*/false);
        for (std::size_t index = 0; index < corners.size(); ++index) {
            gaps[index] = std::min(gaps[index], corners[index].distance(added));
        }
        const auto widestGap = std::max_element(gaps.begin(), gaps.end());
        furthest = static_cast<std::size_t>(widestGap - gaps.begin());
    }
}

/// Bullet rounds a hull by its margin, so the hull is shrunk by as much: pieces that fit together then do not overlap.
std::unique_ptr<btCollisionShape> hullAround(std::span<const vec3> points, float margin) {
    const float* coordinates = &points[0].x;
    const int pointCount = static_cast<int>(points.size());
    btConvexHullComputer hull;
    const float shrunkBy = hull.compute(coordinates, sizeof(vec3), pointCount, margin, /*shrinkClamp=*/0.25F);
    const bool shrinkingFailed = shrunkBy < 0 || hull.vertices.size() == 0;
    if (shrinkingFailed) {
        hull.compute(coordinates, sizeof(vec3), pointCount, /*shrink=*/0, /*shrinkClamp=*/0);
    }

    auto shape = std::make_unique<btConvexHullShape>();
    const std::span corners(&hull.vertices[0], static_cast<std::size_t>(hull.vertices.size()));
    addFurthestCorners(corners, margin / 4, *shape);
    shape->setMargin(shrunkBy > 0 ? shrunkBy : margin);
    shape->recalcLocalAabb();
    return shape;
}

/// Half the size of the box about the origin that holds the points. No side is ever 0.
vec3 halfExtentsOf(std::span<const vec3> points) {
    constexpr float minHalfExtent = 1e-3F;
    vec3 halfExtents(minHalfExtent);
    for (const vec3 point : points) {
        halfExtents = glm::max(halfExtents, glm::abs(point));
    }
    return halfExtents;
}

float collisionMarginFor(BodyShape kind, float smallestHalfExtent) {
    constexpr float maxMargin = 0.02F;
    // A sharp corner of a hull is rounded off by several margins, and would sink into the floor by as much.
    const float marginsPerHalfExtent = kind == BodyShape::Hull ? 60.0F : 10.0F;
    return std::min(maxMargin, smallestHalfExtent / marginsPerHalfExtent);
}

/// Copies the result of a step from Bullet's body into Kiln's state.
void readBackState(const btRigidBody& body, BodyState& state) {
    const bool stayedAsleep = state.isAsleep && !body.isActive();
    if (state.mass == 0 || stayedAsleep) {
        return;
    }

    // Two opposite quaternions give the same rotation. The one nearer the last step's is cheaper to store and blends
    // correctly.
    const btQuaternion orientation = body.getOrientation();
    const vec4 rotation(orientation.x(), orientation.y(), orientation.z(), orientation.w());
    state.rotation = glm::dot(rotation, state.rotation) < 0 ? -rotation : rotation;

    state.position = fromBullet(body.getCenterOfMassPosition());
    state.velocity = fromBullet(body.getLinearVelocity());
    state.turning = fromBullet(body.getAngularVelocity());
    state.isAsleep = !body.isActive();
}

std::unique_ptr<btRigidBody> makeStaticBody(btCollisionShape* shape) {
    return std::make_unique<btRigidBody>(/*mass=*/0.0F, /*motionState=*/nullptr, shape);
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
        for (std::size_t first = 0; first < corners.size(); first += 3) {
            mesh.addTriangle(toBullet(corners[first]), toBullet(corners[first + 1]), toBullet(corners[first + 2]));
        }

        // Bullet's quantised tree has room for 2^21 triangles.
        constexpr std::size_t maxQuantisedCorners = 6'000'000;
        const bool useQuantisedTree = corners.size() < maxQuantisedCorners;
        addScenery(std::make_unique<btBvhTriangleMeshShape>(&mesh, useQuantisedTree));
    }

    void addShape(BodyShape kind, std::span<const vec3> points) override {
        const vec3 halfExtents = halfExtentsOf(points);
        Shape& shape = shapes_.emplace_back();
        shape.smallestHalfExtent = std::min({halfExtents.x, halfExtents.y, halfExtents.z});

        const float margin = collisionMarginFor(kind, shape.smallestHalfExtent);
        if (kind == BodyShape::Hull) {
            shape.collider = hullAround(points, margin);
        } else if (kind == BodyShape::Box) {
            shape.collider = std::make_unique<btBoxShape>(toBullet(halfExtents));
            shape.collider->setMargin(margin);
        } else {
            const float radius = std::max({halfExtents.x, halfExtents.y, halfExtents.z});
            shape.collider = std::make_unique<btSphereShape>(radius);
        }
    }

    void addBody(std::size_t shapeIndex, const BodyState& state) override {
        const Shape& shape = shapes_.at(shapeIndex);
        const std::size_t index = states_.size();
        bodies_.push_back(makeStaticBody(shape.collider.get()));

        btRigidBody& body = *bodies_.back();
        body.setUserIndex(static_cast<int>(index));
        body.setCenterOfMassTransform(placementOf(state));
        body.setSleepingThresholds(/*linear=*/0.08F, /*angular=*/0.2F);
        // A fast body is swept as a small ball, so that it cannot pass through a floor in one step.
        body.setCcdMotionThreshold(shape.smallestHalfExtent / 2);
        body.setCcdSweptSphereRadius(shape.smallestHalfExtent * 0.8F);
        world_.addRigidBody(&body);

        // So far the body has only its placement, and `set` applies the rest of its state.
        states_.push_back({.position = state.position, .rotation = state.rotation});
        set(index, state);
    }

    const BodyState& state(std::size_t body) const override { return states_[body]; }

    void set(std::size_t index, const BodyState& state) override {
        btRigidBody& body = *bodies_[index];
        const BodyState old = states_[index];
        states_[index] = state;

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
            body.activate(/*forceActivation=*/true);
        }
    }

    std::vector<BodyContact> step(float dt, vec3 gravity, float minSpeed) override {
        // Gravity is set on each body, because the world's own setter skips sleeping bodies.
        for (const std::unique_ptr<btRigidBody>& body : bodies_) {
            body->setGravity(toBullet(gravity));
        }
        world_.stepSimulation(dt, /*maxSubSteps=*/0);

        // Contact speeds come from the states before the step, so contacts are found before the states are updated.
        std::vector<BodyContact> contacts = findContacts(minSpeed);
        for (std::size_t index = 0; index < bodies_.size(); ++index) {
            readBackState(*bodies_[index], states_[index]);
        }
        return contacts;
    }

private:
    struct Shape {
        std::unique_ptr<btCollisionShape> collider;
        float smallestHalfExtent;
    };

    void addScenery(std::unique_ptr<btCollisionShape> shape) {
        scenery_.push_back(makeStaticBody(shape.get()));
        world_.addRigidBody(scenery_.back().get());
        sceneryShapes_.push_back(std::move(shape));
    }

    void setMass(btRigidBody& body, float mass) {
        btVector3 inertia(0, 0, 0);
        body.getCollisionShape()->calculateLocalInertia(mass, inertia);

        // Bullet lets a body change between static and dynamic only while it is out of the world.
        const bool willBeStatic = mass == 0;
        const bool changesKind = body.isStaticObject() != willBeStatic;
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

    /// The velocity that a point of the object had before the step.
    vec3 velocityAt(const btCollisionObject& object, vec3 point) const {
        if (object.isStaticObject()) {
            return vec3(0);
        }
        const BodyState& state = states_[static_cast<std::size_t>(object.getUserIndex())];
        return state.velocity + glm::cross(state.turning, point - state.position);
    }

    std::optional<BodyContact> hardestContactIn(const btPersistentManifold& manifold) const {
        const btCollisionObject& first = *manifold.getBody0();
        const btCollisionObject& second = *manifold.getBody1();

        // The contact is reported for the first body unless that is static. Bullet's normals point toward the first.
        const bool reportsFirst = !first.isStaticObject();
        const btCollisionObject& reported = reportsFirst ? first : second;

        std::optional<BodyContact> hardest;
        float highestSpeed = 0;
        for (int index = 0; index < manifold.getNumContacts(); ++index) {
            const btManifoldPoint& point = manifold.getContactPoint(index);
            const vec3 position = fromBullet(point.getPositionWorldOnB());
            const vec3 normal = fromBullet(point.m_normalWorldOnB);
            const float speed = glm::dot(velocityAt(second, position) - velocityAt(first, position), normal);
            if (point.getAppliedImpulse() > 0 && speed > highestSpeed) {
                highestSpeed = speed;
                hardest = BodyContact{.body = static_cast<std::uint32_t>(reported.getUserIndex()),
                                      .position = position,
                                      .normal = reportsFirst ? normal : -normal,
                                      .speed = speed};
            }
        }
        return hardest;
    }

    std::vector<BodyContact> findContacts(float minSpeed) {
        std::vector<BodyContact> contacts;
        for (int index = 0; index < dispatcher_.getNumManifolds(); ++index) {
            const auto contact = hardestContactIn(*dispatcher_.getManifoldByIndexInternal(index));
            if (contact && contact->speed > minSpeed) {
                contacts.push_back(*contact);
            }
        }
        std::ranges::stable_sort(contacts, {}, &BodyContact::body);
        return contacts;
    }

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
    // The world is the last member, so that it is destroyed while all that it points at is still there.
    btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

std::unique_ptr<PhysicsWorld> makeBulletWorld() { return std::make_unique<BulletWorld>(); }

}  // namespace
}  // namespace kiln

KILN_MODULE_TABLE {
    static const kiln::PhysicsModule table{kiln::makeBulletWorld};
    return &table;
}
