// The loader's only operating-system calls.
#include "mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "failure.h"

namespace kiln::runtime {
namespace {

constexpr std::size_t smallestMapping = std::size_t{64} << 10U;

struct OpenFile {
    int descriptor;
    ~OpenFile() {
        if (descriptor >= 0) {
            close(descriptor);
        }
    }
};

[[noreturn]] void failToRead(const std::filesystem::path& path) {
    const std::string reason = std::generic_category().message(errno);
    throw Failure(ErrorCode::System, "cannot read " + path.string() + ": " + reason);
}

}  // namespace

std::optional<FileBytes> mapFile(const std::filesystem::path& path) {
    const OpenFile file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file.descriptor < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG)) {
        return std::nullopt;
    }
    struct stat status{};
    if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) {
        failToRead(path);
    }
    if (!S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size < smallestMapping) {
        auto copy = std::make_shared<std::vector<std::byte>>(size);
        const ssize_t got = read(file.descriptor, copy->data(), size);
        if (got < 0) {
            failToRead(path);
        }
        return FileBytes{{copy->data(), static_cast<std::size_t>(got)}, copy};
    }
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor, 0);
    if (start == MAP_FAILED) {
        failToRead(path);
    }
    const std::shared_ptr<void> mapping(start, [size](void* address) { munmap(address, size); });
    return FileBytes{{static_cast<const std::byte*>(start), size}, mapping};
}

}  // namespace kiln::runtime
