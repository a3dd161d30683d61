#include "modules/rays.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <map>
#include <stdexcept>

#include "system/module.h"

namespace kiln::preview {
namespace {

using SceneHandle = std::shared_ptr<RTCSceneTy>;

RTCRay rayOf(vec3 origin, vec3 direction, float from, float to) {
    return {origin.x, origin.y, origin.z, from, direction.x, direction.y, direction.z, 0, to, ~0U, 0, 0};
}

/// Embree is undefined for rays that are not finite or are absurdly far out.
bool isTraceable(vec3 origin, vec3 direction) {
    return glm::dot(origin, origin) + glm::dot(direction, direction) < 1e34F;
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
        decltype(shapes_) used;
        for (std::uint32_t number = 0; number < meshes.size(); ++number) {
            const PlacedMesh& placed = meshes[number];
            if (!used.contains(placed.mesh)) {
                used[placed.mesh] = shapes_.contains(placed.mesh) ? shapes_.at(placed.mesh)
                                                                  : std::pair(placed.frame, buildShape(*placed.mesh));
            }
            const mat3& axes = placed.transform.linear;
            if (std::isnormal(glm::dot(axes[0], glm::cross(axes[1], axes[2])))) {
                RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
                const std::array<vec3, 4> columns{axes[0], axes[1], axes[2], placed.transform.translation};
                rtcSetGeometryInstancedScene(instance, used.at(placed.mesh).second.get());
                rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns.data());
                attach(world_, instance, number);
            }
        }
        rtcCommitScene(world_.get());
        expectNoError();
        shapes_ = std::move(used);
    }

    std::optional<Hit> trace(vec3 origin, vec3 direction, float from, float to) const override {
        if (!world_ || !isTraceable(origin, direction)) {
            return std::nullopt;
        }
        RTCRayHit query{rayOf(origin, direction, from, to), {}};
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
        return Hit{query.ray.tfar, query.hit.instID[0], query.hit.primID, {query.hit.u, query.hit.v}};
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
        return ray.tfar < 0;
    }

private:
    SceneHandle newScene() const {
        SceneHandle scene(rtcNewScene(device_.get()), rtcReleaseScene);
        rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST);
        return scene;
    }

    void attach(const SceneHandle& scene, RTCGeometry geometry, std::uint32_t number) const {
        rtcCommitGeometry(geometry);
        rtcAttachGeometryByID(scene.get(), geometry, number);
        rtcReleaseGeometry(geometry);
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

    SceneHandle buildShape(const runtime::Mesh& mesh) const {
        RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
        void* positions =
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, mesh.vertices.rows);
        void* indices =
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, mesh.indexCount() / 3);
        expectNoError();
        std::ranges::copy(mesh.vertices.floats("position"), static_cast<float*>(positions));
        std::generate_n(static_cast<std::uint32_t*>(indices), mesh.indexCount(),
                        [&, at = std::size_t{0}]() mutable { return mesh.index(at++); });
        SceneHandle scene = newScene();
        attach(scene, geometry, 0);
        rtcCommitScene(scene.get());
        return scene;
    }

    std::shared_ptr<RTCDeviceTy> device_;
    std::map<const runtime::Mesh*, std::pair<runtime::FramePtr, SceneHandle>> shapes_;
    SceneHandle world_;
};

}  // namespace
}  // namespace kiln::preview

KILN_MODULE_TABLE {
    using namespace kiln::preview;
    static const RaysModule table{[]() -> std::unique_ptr<Rays> { return std::make_unique<EmbreeRays>(); }};
    return &table;
}
