#pragma once

#include <filesystem>
#include <span>

namespace kiln::system {

/// A file that appears whole under its name, or not at all. Everything here throws std::system_error.
class PendingFile {
public:
    /// The folder must be on the same file system as the final name. It is created if need be.
    explicit PendingFile(const std::filesystem::path& folder);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    void write(std::span<const std::byte> bytes);
    /// Replaces any file of that name, and creates its folders.
    void publish(const std::filesystem::path& name);

private:
    std::filesystem::path path_;
    int descriptor_ = -1;
};

/// Leaves a file that already has these bytes untouched, modification time included.
void writeIfChanged(const std::filesystem::path& name, std::span<const std::byte> bytes,
                    const std::filesystem::path& scratchFolder = {});

/// Returns false, and writes nothing, if the name is taken.
bool writeNew(const std::filesystem::path& name, std::span<const std::byte> bytes);

bool errorStreamIsTerminal();

}  // namespace kiln::system
