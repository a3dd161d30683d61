// The bake: turns the values that a graph computes into the files that the loader reads.
#pragma once

#include <deque>

#include "bake/levels.h"
#include "bake/materials.h"
#include "bake/placed_models.h"
#include "sequence/sequence_writer.h"
#include "text/diagnostics.h"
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

private:
    /// A sequence that is being written straight into the store.
    struct Stream {
        explicit Stream(const Store& store);
        ObjectWriter object;
        formats::SequenceWriter sequence;
    };

    void addByKind(const Value& value);
    // Each of these is in the `baker_*.cpp` file for its kind of output.
    void addImage(const Image& image);
    void addPoints(const Geometry& geometry);
    void addTerrain(Terrain terrain);
    void addField(const Field& field);
    void addVolume(const Volume& volume);
    void addVoxels(const Voxels& voxels);
    void addCollision(const Value& value);
    void addModel(const Geometry& withFaces);

    /// Checks that the settings and the earlier frames suit this kind of output, and opens its streams.
    void beginFrame(runtime::OutputKind kind, std::size_t streamCount);
    /// Throws CookError if `keep` or `precision` names an attribute that the geometry lacks.
    void expectKeptAttributes(const Geometry& geometry) const;
    void takeImportedUvSets(const Geometry& model);
    /// Records where the cells of a volume or of voxels stand, and adds this frame to the output's content hash.
    void placeCells(const runtime::Cells& cells, const std::string& frameContent);
    /// Writes one frame of an output that is stored as a table of points.
    void addRows(Attributes rows);
    void writeLevel(const ModelLevel& level, std::size_t index);
    void writeStill(std::span<const formats::ShapeView> shapes, std::size_t level);
    /// Turns a problem with the current frame into an error at the output's place in the graph.
    graphs::InputError errorInFrame(const std::string& message, const std::string& suggestion) const;

    const BakeSettings* settings_;
    std::optional<BakeSettings> withImportedUvSets_;  ///< If it is set, `settings_` points to it.
    const Store* store_;
    PlacedModels placedModels_;
    MaterialTable materials_;
    ReductionStore reductions_;
    std::deque<Stream> streams_;
    Baked baked_;
    Box bounds_;
    std::uint32_t frames_ = 0;
};

/// Makes a bake of shapes for physics the collision of another.
void attachCollision(const runtime::StoredOutput& collision, runtime::StoredOutput& owner);

}  // namespace kiln
