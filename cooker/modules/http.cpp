#include "modules/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "system/module.h"

namespace kiln {
namespace {

/// What curl's callbacks share.
struct Transfer {
    CURL* handle;
    const HttpRequest* request;
    std::size_t sentBytes = 0;
};

using CurlHandle = std::unique_ptr<CURL, void (*)(CURL*)>;
using CurlHeaders = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

/// Returns whether the transfer should go on.
bool deliverReceivedBytes(const Transfer& transfer, std::span<const std::byte> bytes) {
    constexpr long statusOk = 200;
    long status = 0;
    curl_easy_getinfo(transfer.handle, CURLINFO_RESPONSE_CODE, &status);
    if (status == statusOk && transfer.request->receive) {
        return transfer.request->receive(bytes);
    }

    // An error page is read to its end, which keeps the connection open, but an endless one is not.
    constexpr curl_off_t maxErrorPageBytes = 1'000'000;
    curl_off_t downloadedBytes = 0;
    curl_easy_getinfo(transfer.handle, CURLINFO_SIZE_DOWNLOAD_T, &downloadedBytes);
    return downloadedBytes < maxErrorPageBytes;
}

/// curl's write callback, whose item size is always 1. Returning less than `count` aborts the transfer.
std::size_t receiveBody(char* bytes, std::size_t /*itemSize*/, std::size_t count, void* state) {
    const Transfer& transfer = *static_cast<Transfer*>(state);
    const bool shouldContinue = deliverReceivedBytes(transfer, std::as_bytes(std::span(bytes, count)));
    return shouldContinue ? count : 0;
}

/// curl's read callback, which fills its buffer with the next part of the request's body.
std::size_t sendBody(char* buffer, std::size_t itemSize, std::size_t count, void* state) {
    Transfer& transfer = *static_cast<Transfer*>(state);
    const auto unsent = transfer.request->body.subspan(transfer.sentBytes);
    const std::size_t length = std::min(unsent.size(), itemSize * count);
    std::copy_n(unsent.data(), length, reinterpret_cast<std::byte*>(buffer));
    transfer.sentBytes += length;
    return length;
}

/// curl rewinds the body and sends it again when a kept connection turns out to be closed.
int seekInBody(void* state, curl_off_t offset, int /*origin*/) {
    Transfer& transfer = *static_cast<Transfer*>(state);
    transfer.sentBytes = static_cast<std::size_t>(offset);
    return CURL_SEEKFUNC_OK;
}

CurlHeaders toCurlHeaders(const std::vector<std::string>& headers) {
    curl_slist* list = nullptr;
    for (const std::string& header : headers) {
        list = curl_slist_append(list, header.c_str());
    }
    return {list, curl_slist_free_all};
}

void setIfNotEmpty(CURL* handle, CURLoption option, const std::string& text) {
    if (!text.empty()) {
        curl_easy_setopt(handle, option, text.c_str());
    }
}

void setConnectionOptions(CURL* handle, const HttpRequest& request) {
    constexpr long stalledBelowBytesPerSecond = 1024;
    curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "kiln");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, request.timeoutSeconds);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, request.timeoutSeconds);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, stalledBelowBytesPerSecond);

    setIfNotEmpty(handle, CURLOPT_USERNAME, request.user);
    setIfNotEmpty(handle, CURLOPT_PASSWORD, request.password);
    setIfNotEmpty(handle, CURLOPT_AWS_SIGV4, request.signature);
    setIfNotEmpty(handle, CURLOPT_CAINFO, request.certificates);
}

void setUploadOptions(Transfer& transfer) {
    CURL* handle = transfer.handle;
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_EXPECT_100_TIMEOUT_MS, 50L);
    curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(transfer.request->body.size()));
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, sendBody);
    curl_easy_setopt(handle, CURLOPT_READDATA, &transfer);
    curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, seekInBody);
    curl_easy_setopt(handle, CURLOPT_SEEKDATA, &transfer);
}

HttpAnswer exchange(const HttpRequest& request) {
    // A handle keeps its connections open, so each thread reuses one.
    thread_local const CurlHandle threadHandle(curl_easy_init(), curl_easy_cleanup);
    CURL* handle = threadHandle.get();
    if (handle == nullptr) {
        return {.problem = "libcurl could not start"};
    }
    curl_easy_reset(handle);
    setConnectionOptions(handle, request);

    const CurlHeaders headers = toCurlHeaders(request.headers);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());

    Transfer transfer{handle, &request};
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receiveBody);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
    if (request.method == HttpRequest::Method::Head) {
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    } else if (request.method == HttpRequest::Method::Put) {
        setUploadOptions(transfer);
    }

    const CURLcode code = curl_easy_perform(handle);
    if (code != CURLE_OK) {
        return {.problem = curl_easy_strerror(code), .timedOut = code == CURLE_OPERATION_TIMEDOUT};
    }
    HttpAnswer answer;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &answer.status);
    return answer;
}

}  // namespace
}  // namespace kiln

KILN_MODULE_TABLE {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    static const kiln::HttpModule table{kiln::exchange};
    return &table;
}
