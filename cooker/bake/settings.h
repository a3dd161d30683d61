#pragma once

#include <set>

#include "kiln/runtime/output.h"
#include "text/source.h"
#include "values/geometry.h"

namespace kiln {

constexpr float defaultPositionPrecision = 0.0005F;
constexpr float defaultLayerPrecision = 0.002F;

struct LodSetting {
    float distance = 0;
    std::optional<float> share;
    graphs::Location location;
};

struct Timeline {
    double fps = 0;
    std::uint32_t frames = 1;
    bool loop = false;
};

/// How to bake one output, with every expression settled.
struct BakeSettings {
    std::string name;
    graphs::Location location;
    std::array<double, 3> origin{};
    runtime::Draw draw = runtime::Draw::Sprite;
    MaterialRef material;
    std::vector<LodSetting> lods;
    std::optional<std::set<std::string>> keep;
    std::map<std::string, float> precision;
    std::optional<Timeline> timeline;  ///< Only if the output depends on time.
    std::optional<bool> asData;        ///< For a texture, what its place in the material needs.
};

}  // namespace kiln
