#pragma once

#include <nlohmann/json.hpp>

#include "gltf/scene.h"

namespace kiln::formats {

/// The shortest decimals that read back as these floats.
nlohmann::json numbersOf(std::span<const float> values);

/// A scene's accessors, with one buffer view for all of a kind, which is what compresses best.
class SceneBuffers {
public:
    explicit SceneBuffers(const Scene& scene) : isQuantized_(scene.isQuantized), isCompressed_(scene.isCompressed) {}

    enum class Use : std::uint8_t { Vertices, Target, Other };

    /// These two return an accessor. `name` is an attribute, an animated path or `time`.
    std::size_t add(const std::string& name, std::span<const float> values, Use use);
    std::size_t addIndices(std::span<const std::uint32_t> indices, std::size_t vertexCount);
    /// Returns a buffer view.
    std::size_t addImage(std::span<const std::byte> file);

    /// Describes itself in the document, and returns the binary chunk.
    std::string finish(nlohmann::json& gltf) const;

private:
    struct View {
        std::string kind;
        std::size_t stride = 0;  ///< 0 for an image.
        int target = 0;
        std::string filter;
        std::string bytes;
    };

    std::size_t append(const View& part, std::size_t count, nlohmann::json accessor);

    bool isQuantized_;
    bool isCompressed_;
    std::vector<View> views_;
    nlohmann::json accessors_;
    std::map<std::string, std::size_t> known_;
};

}  // namespace kiln::formats
