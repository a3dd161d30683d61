#pragma once

#include <map>
#include <mutex>

#include "failure.h"
#include "manifest.h"
#include "object_source.h"
#include "sequence_reader.h"

namespace kiln::runtime {

struct Asset::State {
    std::shared_ptr<ObjectSource> source;
    std::string name;
    std::string digest;
    Params params;
    std::vector<Output> outputs;
    std::vector<std::vector<ModelLayout>> layouts;  ///< By output and level.
    ObjectSource::Pinned files;

    mutable std::mutex readersMutex;
    mutable std::map<std::string, SequenceReader> readers;  ///< By digest; each keeps its place for the next frame.
};

/// Runs `body`, and says in any damage that it finds which file it was reading.
template <class Body>
auto reading(const std::string& what, const Body& body) {
    try {
        return body();
    } catch (const Failure& failure) {
        if (failure.code() != ErrorCode::Damaged) {
            throw;
        }
        throw Failure(ErrorCode::Damaged, what + " is damaged: " + failure.what() + "; cook the asset again");
    }
}

}  // namespace kiln::runtime
