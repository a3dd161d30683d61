#include "cache/remote_backend.h"

#include <fmt/core.h>

#include <filesystem>
#include <string_view>

#include "cache/key.h"
#include "modules/http.h"
#include "runtime/bytes.h"
#include "runtime/mapped_file.h"
#include "system/files.h"
#include "system/module.h"
#include "system/process.h"

namespace kiln {
namespace {

class FolderBackend : public RemoteBackend {
public:
    explicit FolderBackend(std::filesystem::path root) : root_(std::move(root)) {}

    bool has(const std::string& path) const override {
        try {
            return std::filesystem::exists(fileOf(path));
        } catch (const std::runtime_error& error) {
            throw RemoteError(error.what(), /*transient=*/false);
        }
    }

    bool get(const std::string& path, const Sink& sink) const override {
        std::optional<runtime::FileBytes> file;
        try {
            file = runtime::mapFile(fileOf(path));
        } catch (const std::runtime_error& error) {
            throw RemoteError(error.what(), /*transient=*/false);
        }
        if (file) {
            sink(file->bytes);
        }
        return file.has_value();
    }

    void put(const std::string& path, std::span<const std::byte> bytes) const override {
        try {
            system::writeIfChanged(fileOf(path), bytes);
        } catch (const std::runtime_error& error) {
            throw RemoteError(error.what(), /*transient=*/false);
        }
    }

private:
    /// Turns `cas/abcd` into `cas/ab/abcd`, so that no folder grows huge.
    std::filesystem::path fileOf(const std::string& path) const {
        const std::size_t nameStart = path.find('/') + 1;
        const std::string folder = path.substr(0, nameStart + 2);
        const std::string name = path.substr(nameStart);
        return root_ / folder / name;
    }

    std::filesystem::path root_;
};

class HttpBackend : public RemoteBackend {
public:
    /// Every request starts as a copy of `prototype`, which holds the base URL and the credentials.
    explicit HttpBackend(HttpRequest prototype) : prototype_(std::move(prototype)) {}

    bool has(const std::string& path) const override {
        return exchange(HttpRequest::Method::Head, path, /*body=*/{}, /*sink=*/{});
    }

    bool get(const std::string& path, const Sink& sink) const override {
        return exchange(HttpRequest::Method::Get, path, /*body=*/{}, sink);
    }

    void put(const std::string& path, std::span<const std::byte> bytes) const override {
        exchange(HttpRequest::Method::Put, path, bytes, /*sink=*/{});
    }

private:
    static constexpr long statusUnauthorized = 401;
    static constexpr long statusForbidden = 403;
    static constexpr long statusNotFound = 404;
    static constexpr long statusRequestTimeout = 408;
    static constexpr long statusTooManyRequests = 429;
    static constexpr long firstServerErrorStatus = 500;

    /// Returns whether the file exists.
    bool exchange(HttpRequest::Method method, const std::string& path, std::span<const std::byte> body,
                  const Sink& sink) const {
        HttpRequest request = prototype_;
        request.method = method;
        request.url += "/" + path;
        request.body = body;
        if (!request.signature.empty()) {
            request.headers.push_back("x-amz-content-sha256: " + sha256(runtime::textOf(body)));
        }

        bool sinkAborted = false;
        request.receive = [&](std::span<const std::byte> bytes) {
            if (sink) {
                sinkAborted = !sink(bytes);
            }
            return !sinkAborted;
        };

        const HttpAnswer answer = system::module<HttpModule>().exchange(request);
        const bool succeeded = answer.status >= 200 && answer.status < 300;
        if (succeeded || sinkAborted) {
            return true;
        }
        if (answer.status == statusNotFound && method != HttpRequest::Method::Put) {
            return false;
        }
        throw errorFor(answer);
    }

    RemoteError errorFor(const HttpAnswer& answer) const {
        if (answer.timedOut) {
            return RemoteError(fmt::format("it stalled for {} s", prototype_.timeoutSeconds), /*transient=*/false);
        }
        const long status = answer.status;
        if (status == 0) {
            return RemoteError(answer.problem, /*transient=*/true);
        }

        std::string message = fmt::format("it answers with status {}", status);
        if (status == statusUnauthorized || status == statusForbidden) {
            message += ", so the credentials may be missing or wrong";
        }
        const bool isTransient =
            status >= firstServerErrorStatus || status == statusRequestTimeout || status == statusTooManyRequests;
        return RemoteError(message, isTransient);
    }

    HttpRequest prototype_;
};

/// The value of the first of these environment variables that is set, or an empty string.
std::string firstSetVariable(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        std::string value = system::environment(name);
        if (!value.empty()) {
            return value;
        }
    }
    return "";
}

std::string withoutTrailingSlashes(std::string url) {
    while (url.ends_with('/')) {
        url.pop_back();
    }
    return url;
}

HttpRequest s3RequestPrototype(const std::string& bucketAndPrefix) {
    std::string region = firstSetVariable({"AWS_REGION", "AWS_DEFAULT_REGION"});
    if (region.empty()) {
        region = "us-east-1";
    }
    std::string endpoint = withoutTrailingSlashes(firstSetVariable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}));
    if (endpoint.empty()) {
        endpoint = fmt::format("https://s3.{}.amazonaws.com", region);
    }

    HttpRequest request;
    request.url = endpoint + "/" + bucketAndPrefix;
    request.user = system::environment("AWS_ACCESS_KEY_ID");
    request.password = system::environment("AWS_SECRET_ACCESS_KEY");
    if (!request.user.empty()) {
        request.signature = fmt::format("aws:amz:{}:s3", region);
    }

    const std::string token = system::environment("AWS_SESSION_TOKEN");
    if (!token.empty()) {
        request.headers.push_back("x-amz-security-token: " + token);
    }
    return request;
}

HttpRequest httpRequestPrototype(const std::string& url) {
    HttpRequest request;
    request.url = url;
    request.user = system::environment("KILN_REMOTE_USER");
    request.password = system::environment("KILN_REMOTE_PASSWORD");

    const std::string token = system::environment("KILN_REMOTE_TOKEN");
    if (!token.empty()) {
        // A line break would end the header, so only the token's first line is sent.
        const std::string firstLine = token.substr(0, token.find_first_of("\r\n"));
        request.headers.push_back("Authorization: Bearer " + firstLine);
    }
    return request;
}

}  // namespace

std::string withoutCredentials(const std::string& url) {
    constexpr std::string_view separator = "://";
    const std::size_t separatorStart = url.find(separator);
    if (separatorStart == std::string::npos) {
        return url;
    }
    const std::string scheme = url.substr(0, separatorStart + separator.size());

    std::string address = url.substr(scheme.size());
    const std::size_t atSign = address.rfind('@');
    if (atSign != std::string::npos) {
        address.erase(0, atSign + 1);
    }
    const std::size_t queryStart = address.find('?');
    return scheme + address.substr(0, queryStart);
}

std::unique_ptr<const RemoteBackend> openBackend(const std::string& url, long timeoutSeconds) {
    constexpr std::string_view fileScheme = "file://";
    constexpr std::string_view s3Scheme = "s3://";

    if (url.find("://") == std::string::npos) {
        return std::make_unique<FolderBackend>(url);
    }
    if (url.starts_with(fileScheme)) {
        return std::make_unique<FolderBackend>(url.substr(fileScheme.size()));
    }

    HttpRequest prototype;
    if (url.starts_with(s3Scheme)) {
        prototype = s3RequestPrototype(withoutTrailingSlashes(url.substr(s3Scheme.size())));
    } else if (url.starts_with("http://") || url.starts_with("https://")) {
        prototype = httpRequestPrototype(withoutTrailingSlashes(url));
    } else {
        throw std::invalid_argument(
            fmt::format("`{}` is no folder, and no http, https or s3 URL", withoutCredentials(url)));
    }
    prototype.certificates = system::environment("KILN_REMOTE_CA");
    prototype.timeoutSeconds = timeoutSeconds;
    return std::make_unique<HttpBackend>(std::move(prototype));
}

}  // namespace kiln
