#include "cache/remote_backend.h"

#include <fmt/core.h>

#include <algorithm>

#include "cache/key.h"
#include "modules/http.h"
#include "runtime/bytes.h"
#include "runtime/mapped_file.h"
#include "system/files.h"
#include "system/module.h"
#include "system/process.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;
using Method = HttpRequest::Method;
using system::environment;

class FolderBackend : public RemoteBackend {
public:
    explicit FolderBackend(fs::path root) : root_(std::move(root)) {}

    bool has(const std::string& path) const override {
        return guarded([&] { return fs::exists(fileOf(path)); });
    }

    bool get(const std::string& path, const Sink& sink) const override {
        const auto file = guarded([&] { return runtime::mapFile(fileOf(path)); });
        file ? void(sink(file->bytes)) : void();
        return file.has_value();
    }

    void put(const std::string& path, std::span<const std::byte> bytes) const override {
        guarded([&] { system::writeIfChanged(fileOf(path), bytes); });
    }

private:
    /// `cas/ab/abcd...`, so that no folder grows huge.
    fs::path fileOf(const std::string& path) const {
        const std::size_t name = path.find('/') + 1;
        return root_ / path.substr(0, name + 2) / path.substr(name);
    }

    template <class Work>
    static auto guarded(const Work& work) -> decltype(work()) {
        try {
            return work();
        } catch (const std::runtime_error& error) {
            throw RemoteError(error.what(), false);
        }
    }

    fs::path root_;
};

class HttpBackend : public RemoteBackend {
public:
    explicit HttpBackend(HttpRequest common) : common_(std::move(common)) {}

    bool has(const std::string& path) const override { return exchange(Method::Head, path, {}, {}); }
    bool get(const std::string& path, const Sink& sink) const override { return exchange(Method::Get, path, {}, sink); }
    void put(const std::string& path, std::span<const std::byte> bytes) const override {
        exchange(Method::Put, path, bytes, {});
    }

private:
    bool exchange(Method method, const std::string& path, std::span<const std::byte> body, const Sink& sink) const {
        HttpRequest request = common_;
        bool isBrokenOff = false;
        request.method = method;
        request.url += "/" + path;
        request.body = body;
        request.receive = [&](std::span<const std::byte> bytes) { return !(isBrokenOff = sink && !sink(bytes)); };

        if (!request.signature.empty()) {
            request.headers.push_back("x-amz-content-sha256: " + sha256(runtime::textOf(body)));
        }
        const auto [status, problem, timedOut] = system::module<HttpModule>().exchange(request);
        if (isBrokenOff || status / 100 == 2 || (status == 404 && method != Method::Put)) {
            return status != 404;
        }
        if (status == 0) {
            throw RemoteError(timedOut ? fmt::format("it stalled for {} s", request.patience) : problem, !timedOut);
        }
        throw RemoteError(
            fmt::format("it answers with status {}{}", status,
                        status == 401 || status == 403 ? ", so the credentials may be missing or wrong" : ""),
            status >= 500 || status == 408 || status == 429);
    }

    HttpRequest common_;
};

std::string firstSet(std::initializer_list<const char*> names) {
    const auto* set = std::ranges::find_if(names, [](const char* name) { return !environment(name).empty(); });
    return set != names.end() ? environment(*set) : "";
}

std::string withoutLastSlash(const std::string& url) { return url.substr(0, url.find_last_not_of('/') + 1); }

HttpRequest forS3(const std::string& bucketAndPrefix) {
    const std::string named = firstSet({"AWS_REGION", "AWS_DEFAULT_REGION"});
    const std::string region = named.empty() ? "us-east-1" : named;
    const std::string endpoint = withoutLastSlash(firstSet({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}));
    HttpRequest request{.url = (endpoint.empty() ? fmt::format("https://s3.{}.amazonaws.com", region) : endpoint) +
                               "/" + bucketAndPrefix,
                        .user = environment("AWS_ACCESS_KEY_ID"),
                        .password = environment("AWS_SECRET_ACCESS_KEY")};
    request.signature = request.user.empty() ? "" : fmt::format("aws:amz:{}:s3", region);
    if (const std::string token = environment("AWS_SESSION_TOKEN"); !token.empty()) {
        request.headers.push_back("x-amz-security-token: " + token);
    }
    return request;
}

HttpRequest forHttp(const std::string& url) {
    HttpRequest request{
        .url = url, .user = environment("KILN_REMOTE_USER"), .password = environment("KILN_REMOTE_PASSWORD")};
    if (const std::string token = environment("KILN_REMOTE_TOKEN"); !token.empty()) {
        request.headers.push_back("Authorization: Bearer " + token.substr(0, token.find_first_of("\r\n")));
    }
    return request;
}

}  // namespace

std::string printable(const std::string& url) {
    const std::size_t scheme = url.find("://");
    if (scheme == std::string::npos) {
        return url;
    }
    const std::size_t at = url.rfind('@');
    const std::string rest = url.substr(at != std::string::npos && at > scheme ? at + 1 : scheme + 3);
    return url.substr(0, scheme + 3) + rest.substr(0, rest.find('?'));
}

std::unique_ptr<const RemoteBackend> openBackend(const std::string& url, long patience) {
    if (url.starts_with("file://") || url.find("://") == std::string::npos) {
        return std::make_unique<FolderBackend>(url.substr(url.starts_with("file://") ? 7 : 0));
    }
    if (!url.starts_with("s3://") && !url.starts_with("http://") && !url.starts_with("https://")) {
        throw std::invalid_argument(fmt::format("`{}` is no folder, and no http, https or s3 URL", printable(url)));
    }
    HttpRequest common =
        url.starts_with("s3://") ? forS3(withoutLastSlash(url.substr(5))) : forHttp(withoutLastSlash(url));
    common.certificates = environment("KILN_REMOTE_CA");
    common.patience = patience;
    return std::make_unique<HttpBackend>(std::move(common));
}

}  // namespace kiln
