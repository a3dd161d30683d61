#pragma once

#include <deque>

#include "bake/levels.h"
#include "bake/materials.h"
#include "sequence/sequence_writer.h"
#include "values/value.h"

namespace kiln {

/// Turns the values of one output into stored files: one value for a still, or one for each frame.
/// Frames stream to the store, so memory does not grow with their number.
class Baker {
public:
    /// Without `reuse` it does not look for the results of earlier steps.
    Baker(const BakeSettings& settings, MaterialSources materials, const Store& store, bool reuse);

    /// Throws InputError if the value does not suit the settings.
    void add(const Value& value);
    Baked finish();

    /// Names the formats and libraries that shape what a baker writes.
    static std::string version();

private:
    struct Stream {
        explicit Stream(const Store& store);
        ObjectWriter object;
        formats::SequenceWriter sequence;
    };

    void addImage(const Image& image);
    void addPoints(const Geometry& geometry);
    void addTerrain(Terrain terrain);
    void addField(const Field& field);
    void addVolume(const Volume& volume);
    void addVoxels(const Voxels& voxels);
    void placeCells(const runtime::Cells& cells, const std::string& content);
    void addRows(Attributes rows);
    void addModel(const Geometry& model);
    void begin(runtime::OutputKind kind, std::size_t streams);
    void expectKeptAttributes(const Geometry& geometry) const;
    void writeStill(std::span<const formats::ShapeView> shapes, std::size_t level);

    const BakeSettings* settings_;
    const Store* store_;
    MaterialTable materials_;
    LevelOptions levelOptions_;
    std::deque<Stream> streams_;
    Baked baked_;
    Box bounds_;
    std::uint32_t frames_ = 0;
};

}  // namespace kiln
