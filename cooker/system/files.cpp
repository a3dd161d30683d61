#include "system/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <utility>

#include "runtime/bytes.h"
#include "runtime/failure.h"
#include "runtime/mapped_file.h"

namespace kiln::system {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* action, const fs::path& path, int reason = errno) {
    throw std::system_error(reason, std::generic_category(), fmt::format("cannot {} {}", action, path.string()));
}

void createFolder(const fs::path& folder) {
    if (std::error_code problem; !fs::create_directories(folder, problem) && problem) {
        fail("create the folder", folder, problem.value());
    }
}

int createFile(const fs::path& path) { return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); }

fs::path folderOf(const fs::path& name) { return name.has_parent_path() ? name.parent_path() : "."; }

}  // namespace

PendingFile::PendingFile(const fs::path& folder) {
    static std::atomic<unsigned> serial = 0;
    for (bool madeFolder = false; descriptor_ < 0;) {
        path_ = folder / fmt::format(".kiln-{}-{}.part", getpid(), serial++);
        descriptor_ = createFile(path_);
        if (descriptor_ < 0 && errno == ENOENT && !madeFolder) {
            createFolder(folder);
            madeFolder = true;
        } else if (descriptor_ < 0 && errno != EEXIST) {
            fail("write in", folder);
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
        if (written < 0 && errno != EINTR) {
            fail("write in", path_.parent_path());
        }
        bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
}

void PendingFile::publish(const fs::path& name) {
    if (close(std::exchange(descriptor_, -1)) != 0) {
        fail("write", name);
    }
    if (rename(path_.c_str(), name.c_str()) != 0) {
        createFolder(folderOf(name));
        if (rename(path_.c_str(), name.c_str()) != 0) {
            fail("write", name);
        }
    }
    path_.clear();
}

void writeIfChanged(const fs::path& name, std::span<const std::byte> bytes, const fs::path& scratchFolder) {
    const auto old = runtime::guarded([&] { return runtime::mapFile(name); });
    if (old && *old && runtime::textOf((*old)->bytes) == runtime::textOf(bytes)) {
        return;
    }
    PendingFile file(scratchFolder.empty() ? folderOf(name) : scratchFolder);
    file.write(bytes);
    file.publish(name);
}

bool writeNew(const fs::path& name, std::span<const std::byte> bytes) {
    const int claimed = createFile(name);
    if (claimed < 0) {
        return errno == EEXIST ? false : (fail("write", name), false);
    }
    close(claimed);
    writeIfChanged(name, bytes);
    return true;
}

bool errorStreamIsTerminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace kiln::system
