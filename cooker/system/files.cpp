#include "system/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <optional>
#include <system_error>

#include "runtime/bytes.h"
#include "runtime/failure.h"
#include "runtime/mapped_file.h"

namespace kiln::system {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throwFileError(const char* action, const fs::path& path, int reason = errno) {
    throw std::system_error(reason, std::generic_category(), fmt::format("cannot {} {}", action, path.string()));
}

void createFolders(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
        throwFileError("create the folder", folder, error.value());
    }
}

/// Returns a descriptor, or -1 with `errno` set. An existing file gives EEXIST.
int createNewFile(const fs::path& path) { return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); }

fs::path parentFolderOf(const fs::path& name) { return name.has_parent_path() ? name.parent_path() : "."; }

bool fileHasBytes(const fs::path& name, std::span<const std::byte> bytes) {
    const auto mapped = runtime::guarded([&] { return runtime::mapFile(name); });
    if (!mapped) {
        return false;
    }
    const std::optional<runtime::FileBytes>& file = *mapped;
    return file && runtime::textOf(file->bytes) == runtime::textOf(bytes);
}

}  // namespace

PendingFile::PendingFile(const fs::path& folder) {
    static std::atomic<unsigned> nextSerial = 0;
    bool hasCreatedFolder = false;
    while (true) {
        const unsigned serial = nextSerial.fetch_add(1);
        path_ = folder / fmt::format(".kiln-{}-{}.part", getpid(), serial);
        descriptor_ = createNewFile(path_);
        if (descriptor_ >= 0) {
            return;
        }

        if (errno == ENOENT && !hasCreatedFolder) {
            createFolders(folder);
            hasCreatedFolder = true;
        } else if (errno != EEXIST) {
            throwFileError("write in", folder);
        }
    }
}

PendingFile::~PendingFile() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
    if (!path_.empty()) {
        unlink(path_.c_str());
    }
}

void PendingFile::write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes = bytes.subspan(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            throwFileError("write in", path_.parent_path());
        }
    }
}

void PendingFile::publish(const fs::path& name) {
    const int closeResult = close(descriptor_);
    descriptor_ = -1;
    if (closeResult != 0) {
        throwFileError("write", name);
    }

    // The destination's folder usually exists, so it is created only after a rename has failed.
    if (rename(path_.c_str(), name.c_str()) != 0) {
        createFolders(parentFolderOf(name));
        if (rename(path_.c_str(), name.c_str()) != 0) {
            throwFileError("write", name);
        }
    }
    path_.clear();
}

void writeIfChanged(const fs::path& name, std::span<const std::byte> bytes, const fs::path& scratchFolder) {
    if (fileHasBytes(name, bytes)) {
        return;
    }
    PendingFile file(scratchFolder.empty() ? parentFolderOf(name) : scratchFolder);
    file.write(bytes);
    file.publish(name);
}

bool writeNew(const fs::path& name, std::span<const std::byte> bytes) {
    const int placeholder = createNewFile(name);
    if (placeholder < 0) {
        if (errno == EEXIST) {
            return false;
        }
        throwFileError("write", name);
    }
    close(placeholder);

    writeIfChanged(name, bytes);
    return true;
}

}  // namespace kiln::system
