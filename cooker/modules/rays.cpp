#include "modules/rays.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>
#include <string>

#include "system/module.h"

namespace kiln::preview {
namespace {

using SceneHandle = std::shared_ptr<RTCSceneTy>;

RTCRay rayOf(vec3 origin, vec3 direction, float from, float to) {
    constexpr unsigned allGeometry = ~0U;
    return {.org_x = origin.x,
            .org_y = origin.y,
            .org_z = origin.z,
            .tnear = from,
            .dir_x = direction.x,
            .dir_y = direction.y,
            .dir_z = direction.z,
            .tfar = to,
            .mask = allGeometry};
}

/// Embree's behaviour is undefined for rays that are not finite or are absurdly far out.
bool isTraceable(vec3 origin, vec3 direction) {
    constexpr float maxSquaredLength = 1e34F;
    return glm::dot(origin, origin) + glm::dot(direction, direction) < maxSquaredLength;
}

bool isInvertible(const mat3& axes) {
    const float determinant = glm::dot(axes[0], glm::cross(axes[1], axes[2]));
    return std::isnormal(determinant);
}

/// Commits the geometry and hands its ownership to the scene.
void attachGeometry(const SceneHandle& scene, RTCGeometry geometry, std::uint32_t id) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene.get(), geometry, id);
    rtcReleaseGeometry(geometry);
}

class EmbreeRays : public Rays {
public:
    void build(std::span<const PlacedMesh> meshes) override {
        world_.reset();
        if (meshes.empty()) {
            return;
        }
        if (!device_) {
            device_.reset(rtcNewDevice(nullptr), rtcReleaseDevice);
            expectNoError();
        }

        world_ = newScene();
        ShapesByMesh usedShapes;
        for (std::uint32_t index = 0; index < meshes.size(); ++index) {
            const PlacedMesh& placed = meshes[index];
            if (!usedShapes.contains(placed.mesh)) {
                usedShapes[placed.mesh] = findOrBuildShape(placed);
            }
            if (isInvertible(placed.transform.linear)) {
                addInstance(usedShapes.at(placed.mesh), placed.transform, index);
            }
        }
        rtcCommitScene(world_.get());
        expectNoError();
        shapes_ = std::move(usedShapes);
    }

    std::optional<Hit> trace(vec3 origin, vec3 direction, float from, float to) const override {
        if (!world_ || !isTraceable(origin, direction)) {
            return std::nullopt;
        }
        RTCRayHit query{.ray = rayOf(origin, direction, from, to)};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
        rtcIntersect1(world_.get(), &query);
#else
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        rtcIntersect1(world_.get(), &context, &query);
#endif
        if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) {
            return std::nullopt;
        }
        return Hit{.distance = query.ray.tfar,
                   .mesh = query.hit.instID[0],
                   .triangle = query.hit.primID,
                   .weights = {query.hit.u, query.hit.v}};
    }

    bool blocked(vec3 origin, vec3 direction, float to) const override {
        if (!world_ || !isTraceable(origin, direction)) {
            return false;
        }
        RTCRay ray = rayOf(origin, direction, 0, to);
#if RTC_VERSION_MAJOR >= 4
        rtcOccluded1(world_.get(), &ray);
#else
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        rtcOccluded1(world_.get(), &context, &ray);
#endif
        // Embree marks a blocked ray by setting `tfar` to minus infinity.
        return ray.tfar < 0;
    }

private:
    struct Shape {
        runtime::FramePtr frame;  ///< Keeps the mesh alive, so that no other mesh can get its address.
        SceneHandle scene;
    };
    using ShapesByMesh = std::map<const runtime::Mesh*, Shape>;

    SceneHandle newScene() const {
        SceneHandle scene(rtcNewScene(device_.get()), rtcReleaseScene);
        rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST);
        return scene;
    }

    void expectNoError() const {
        const RTCError error = rtcGetDeviceError(device_.get());
        if (error == RTC_ERROR_OUT_OF_MEMORY) {
            throw std::bad_alloc();
        }
        if (error != RTC_ERROR_NONE) {
            throw std::runtime_error("Embree failed with error " + std::to_string(error));
        }
    }

    SceneHandle buildMeshScene(const runtime::Mesh& mesh) const {
        constexpr std::size_t vertexBytes = 3 * sizeof(float);
        constexpr std::size_t triangleBytes = 3 * sizeof(std::uint32_t);
        const std::size_t indexCount = mesh.indexCount();

        RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
        void* vertexBuffer = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, /*slot=*/0, RTC_FORMAT_FLOAT3,
                                                     vertexBytes, mesh.vertices.rows);
        void* indexBuffer = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, /*slot=*/0, RTC_FORMAT_UINT3,
                                                    triangleBytes, indexCount / 3);
        expectNoError();

        const std::span<const float> positions = mesh.vertices.floats("position");
        std::copy(positions.begin(), positions.end(), static_cast<float*>(vertexBuffer));
        auto* indices = static_cast<std::uint32_t*>(indexBuffer);
        for (std::size_t corner = 0; corner < indexCount; ++corner) {
            indices[corner] = mesh.index(corner);
        }

        SceneHandle scene = newScene();
        attachGeometry(scene, geometry, /*id=*/0);
        rtcCommitScene(scene.get());
        return scene;
    }

    Shape findOrBuildShape(const PlacedMesh& placed) const {
        const auto known = shapes_.find(placed.mesh);
        if (known != shapes_.end()) {
            return known->second;
        }
        return {placed.frame, buildMeshScene(*placed.mesh)};
    }

    void addInstance(const Shape& shape, const Affine& transform, std::uint32_t id) {
        const mat3& axes = transform.linear;
        const std::array<vec3, 4> columns{axes[0], axes[1], axes[2], transform.translation};

        RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(instance, shape.scene.get());
        rtcSetGeometryTransform(instance, /*timeStep=*/0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns.data());
        attachGeometry(world_, instance, id);
    }

    std::shared_ptr<RTCDeviceTy> device_;
    ShapesByMesh shapes_;  ///< The shapes of the last scene that was built.
    SceneHandle world_;
};

std::unique_ptr<Rays> makeEmbreeRays() { return std::make_unique<EmbreeRays>(); }

}  // namespace
}  // namespace kiln::preview

KILN_MODULE_TABLE {
    static const kiln::preview::RaysModule table{kiln::preview::makeEmbreeRays};
    return &table;
}
