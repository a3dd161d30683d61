#include "bake/baker.h"

#include <fmt/core.h>

#include "bake/baker_shared.h"
#include "bake/prepared_model.h"
#include "common/format_error.h"
#include "math/parallel.h"
#include "values/cook_error.h"

namespace kiln {
namespace {

using runtime::OutputKind;

/// Throws CookError if a setting is given that does not apply to this kind of output.
void expectSettingsSuit(OutputKind kind, const BakeSettings& settings) {
    if (kind != OutputKind::Image && settings.asData.has_value()) {
        throw CookError("a texture must be an image");
    }
    if (kind != OutputKind::Model && !settings.lods.empty()) {
        throw CookError(fmt::format("`lods` is for models, not for {}", nameOf(kind)));
    }

    const bool takesDraw = kind == OutputKind::Points;
    const bool takesMaterial = kind == OutputKind::Points || kind == OutputKind::Volume;
    const bool hasStrayDraw = !takesDraw && settings.draw != runtime::Draw::Sprite;
    const bool hasStrayMaterial = !takesMaterial && !settings.material.name.empty();
    if (hasStrayDraw || hasStrayMaterial) {
        throw CookError("`draw` and `material` are for points", "a mesh gets its materials from `mesh.material`");
    }
}

/// Widens the bounds of a sequence by its precision, since quantised positions may stand just outside the true ones.
Box widenedForQuantisation(const Box& bounds, const BakeSettings& settings) {
    float margin = 0;
    if (settings.timeline) {
        margin = precisionOf("position", settings);
    }
    constexpr float largest = std::numeric_limits<float>::max();
    return {glm::max(bounds.min - margin, -largest), glm::min(bounds.max + margin, largest)};
}

/// Throws CookError unless the numbers that the bake itself works out are finite, since JSON can hold no others.
void expectFiniteManifestNumbers(const runtime::Output& output, const Box& bounds) {
    const char* advice = "scale it down, or move it nearer to zero";
    if (!isFiniteVector(bounds.min) || !isFiniteVector(bounds.max)) {
        throw CookError("its bounds are too large for a 32-bit float", advice);
    }
    for (const runtime::Level& level : output.levels) {
        if (!std::isfinite(level.error)) {
            throw CookError("the error of a level of detail is too large for a 32-bit float", advice);
        }
    }
    if (output.cells) {
        const auto [x, y, z] = output.cells->corner;
        const bool isCellFinite = std::isfinite(output.cells->edge) && std::isfinite(output.cells->band);
        if (!isCellFinite || !isFiniteVector({x, y, z})) {
            throw CookError("its grid is too large for a 32-bit float", advice);
        }
    }
}

}  // namespace

Baker::Stream::Stream(const Store& store)
    : object(store), sequence([this](std::span<const std::byte> bytes) { object.write(bytes); }, parallelEach) {}

Baker::Baker(const BakeSettings& settings, MaterialSources materials, const Store& store, bool reuse)
    : settings_(&settings),
      store_(&store),
      placedModels_(settings, materials, store, reuse),
      materials_(std::move(materials), store) {
    // Only a still keeps its reductions in the store. A sequence would add some for every frame.
    if (!settings.timeline) {
        reductions_.store = &store;
    }
    reductions_.reuse = reuse;
}

void Baker::add(const Value& value) {
    try {
        addByKind(value);
        expectFiniteManifestNumbers(baked_.stored.output, widenedForQuantisation(bounds_, *settings_));
    } catch (const CookError& error) {
        throw errorInFrame(error.what(), error.suggestion);
    } catch (const formats::FormatError& error) {
        throw errorInFrame(error.what(), /*suggestion=*/"");
    }
    ++frames_;
}

graphs::InputError Baker::errorInFrame(const std::string& message, const std::string& suggestion) const {
    std::string subject = fmt::format("output `{}`", settings_->name);
    if (settings_->timeline) {
        subject += fmt::format(", frame {}", frames_);
    }
    return graphs::InputError(settings_->location, subject + ": " + message, suggestion);
}

void Baker::addByKind(const Value& value) {
    if (settings_->isCollision) {
        addCollision(value);
    } else if (const ImagePtr image = value.image()) {
        addImage(*image);
    } else if (const TerrainPtr terrain = value.terrain()) {
        addTerrain(*terrain);
    } else if (const FieldPtr field = value.field()) {
        addField(*field);
    } else if (const VolumePtr volume = value.volume()) {
        addVolume(*volume);
    } else if (const VoxelsPtr voxels = value.voxels()) {
        addVoxels(*voxels);
    } else if ((value.contents() & graphs::holds::model) != 0) {
        addModel(*value.geometry());
    } else {
        addPoints(*value.geometry());
    }
}

void Baker::beginFrame(OutputKind kind, std::size_t streamCount) {
    runtime::Output& output = baked_.stored.output;
    if (frames_ > 0 && output.kind != kind) {
        throw CookError(fmt::format("it changes from {} to {}", nameOf(output.kind), nameOf(kind)),
                        "give each its own output");
    }
    expectSettingsSuit(kind, *settings_);

    output.kind = kind;
    output.levels.resize(1 + settings_->lods.size());
    while (streams_.size() < streamCount) {
        streams_.emplace_back(*store_);
    }
}

void Baker::expectKeptAttributes(const Geometry& geometry) const {
    std::set<std::string> named = settings_->keep.value_or(std::set<std::string>());
    for (const auto& [name, precision] : settings_->precision) {
        named.insert(name);
    }

    for (const std::string& name : named) {
        if (!geometryOffersAttribute(geometry, name)) {
            throw CookError(fmt::format("there is no attribute `{}` to keep", name));
        }
    }
}

Baked Baker::finish() {
    runtime::Output& output = baked_.stored.output;
    for (std::size_t level = 0; level < streams_.size(); ++level) {
        streams_[level].sequence.finish();
        output.levels[level].file = streams_[level].object.finish();
    }

    setLevelDistances(*settings_, output.levels);
    output.sharesTextures = settings_->sharesTextures && !settings_->timeline;
    output.name = settings_->name;
    output.animated = settings_->timeline && !settings_->shownFrame;
    const Timeline timeline = output.animated ? *settings_->timeline : Timeline();
    output.frames = timeline.frames;
    output.fps = timeline.fps;
    output.loop = timeline.loop;
    output.origin = settings_->origin;
    output.draw = settings_->draw;
    output.materials = materials_.all();
    if (!bounds_.empty()) {
        output.bounds = toStoredBounds(widenedForQuantisation(bounds_, *settings_));
    }
    placedModels_.describe(baked_.stored);
    return std::move(baked_);
}

void attachCollision(const runtime::StoredOutput& collision, runtime::StoredOutput& owner) {
    owner.output.collision = collision.output.levels.at(0);
    owner.collisionLayout = collision.layouts.at(0);
}

}  // namespace kiln
