#include "kiln/runtime/asset.h"

#include <algorithm>

#include "asset_state.h"
#include "model_reader.h"

namespace kiln::runtime {
namespace {

void expectBelow(std::size_t wanted, std::size_t count, const std::string& noun, const Output& output) {
    if (wanted >= count) {
        throw Failure(ErrorCode::BadArgument, "output `" + output.name + "` has no " + noun + " " +
                                                  std::to_string(wanted) + "; its last is " +
                                                  std::to_string(count - 1));
    }
}

}  // namespace

const std::string& Asset::name() const { return state_->name; }
const std::string& Asset::digest() const { return state_->digest; }
const Params& Asset::params() const { return state_->params; }
const std::vector<Output>& Asset::outputs() const { return state_->outputs; }

const Output* Asset::output(std::string_view name) const {
    const auto found = std::ranges::find(state_->outputs, name, &Output::name);
    return found == state_->outputs.end() ? nullptr : &*found;
}

Result<FramePtr> Asset::frame(std::string_view outputName, std::size_t frame, std::size_t level) const {
    return guarded([&] {
        const Output* found = output(outputName);
        if (found == nullptr) {
            throw Failure(ErrorCode::NotFound, "`" + name() + "` has no output `" + std::string(outputName) + "`");
        }
        if (found->kind == OutputKind::Image) {
            throw Failure(ErrorCode::BadArgument, "output `" + found->name + "` is an image: read its file instead");
        }
        expectBelow(level, found->levels.size(), "level", *found);
        expectBelow(frame, found->frames, "frame", *found);
        const Blob& blob = found->levels[level].file;
        const auto place = static_cast<std::size_t>(found - state_->outputs.data());
        const auto& layouts = state_->layouts[place];
        const auto decode = [&] {
            if (level < layouts.size()) {
                return readModel(state_->source->openChecked(blob, state_->files), layouts[level]);
            }
            const std::lock_guard lock(state_->readersMutex);
            if (!state_->readers.contains(blob.digest)) {
                state_->readers.try_emplace(blob.digest, state_->source->open(blob, state_->files),
                                            state_->source->options().largestFrame);
            }
            return state_->readers.at(blob.digest).read(frame);
        };
        const auto decodeChecked = [&] {
            return reading("object " + blob.digest, [&] {
                Frame decoded = decode();
                checkReferences(decoded, found->materials.size());
                expectIntact(
                    !found->grid || decoded.points.rows == std::size_t{found->grid->columns} * found->grid->rows,
                    "it does not fill its grid");
                return decoded;
            });
        };
        // A GLB is read by its manifest's layout, so equal files can still be different frames.
        return level < layouts.size() ? state_->source->share(state_->digest, level * state_->outputs.size() + place,
                                                              std::cref(decodeChecked))
                                      : state_->source->share(blob.digest, frame, std::cref(decodeChecked));
    });
}

Result<FramePtr> Asset::modelAt(std::string_view outputName, float distance, std::size_t frameIndex) const {
    const Output* found = output(outputName);
    return frame(outputName, frameIndex, found != nullptr ? found->levelAt(distance) : 0);
}

Result<FileBytes> Asset::file(const Blob& blob) const {
    return guarded([&] {
        return reading("object " + blob.digest, [&] { return state_->source->openChecked(blob, state_->files); });
    });
}

}  // namespace kiln::runtime
