// Where a team cache keeps its files: `cas/<SHA-256>` for objects and `ac/<key>` for records, as bazel-remote has it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace kiln {

/// The remote did not do what was asked. The message holds no credentials.
class RemoteError : public std::runtime_error {
public:
    RemoteError(const std::string& message, bool transient) : std::runtime_error(message), isTransient(transient) {}

    bool isTransient;  ///< Whether another attempt may succeed.
};

/// Safe to use from several threads. Every call may throw RemoteError.
class RemoteBackend {
public:
    /// Receives a file's bytes piece by piece, and returns false to abort the transfer. It must not throw.
    using Sink = std::function<bool(std::span<const std::byte>)>;

    RemoteBackend() = default;
    RemoteBackend(const RemoteBackend&) = delete;
    RemoteBackend& operator=(const RemoteBackend&) = delete;
    virtual ~RemoteBackend() = default;

    virtual bool has(const std::string& path) const = 0;
    /// Returns whether there is such a file.
    virtual bool get(const std::string& path, const Sink& sink) const = 0;
    virtual void put(const std::string& path, std::span<const std::byte> bytes) const = 0;
};

/// Opens a folder, or a `file`, `http`, `https` or `s3` URL. Credentials come from the environment.
/// Throws std::invalid_argument for any other URL.
std::unique_ptr<const RemoteBackend> openBackend(const std::string& url, long timeoutSeconds);

/// The URL without any user, password or query.
std::string withoutCredentials(const std::string& url);

}  // namespace kiln
