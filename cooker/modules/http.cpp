#include "modules/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "system/module.h"

namespace kiln {
namespace {

struct Transfer {
    CURL* handle;
    const HttpRequest* request;
    std::size_t sent = 0;
};

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* state) {
    const Transfer& transfer = *static_cast<Transfer*>(state);
    long status = 0;
    curl_easy_getinfo(transfer.handle, CURLINFO_RESPONSE_CODE, &status);
    const auto& wanted = transfer.request->receive;
    // An error page is read to its end, which keeps the connection open, but an endless one is not.
    curl_off_t read = 0;
    curl_easy_getinfo(transfer.handle, CURLINFO_SIZE_DOWNLOAD_T, &read);
    const bool goesOn = status == 200 && wanted ? wanted(std::as_bytes(std::span(bytes, count))) : read < 1'000'000;
    return goesOn ? count : 0;
}

std::size_t send(char* bytes, std::size_t size, std::size_t count, void* state) {
    Transfer& transfer = *static_cast<Transfer*>(state);
    const auto rest = transfer.request->body.subspan(transfer.sent);
    const std::size_t length = std::min(rest.size(), size * count);
    std::copy_n(rest.data(), length, reinterpret_cast<std::byte*>(bytes));
    transfer.sent += length;
    return length;
}

/// curl sends again when a kept connection turns out to be closed.
int seek(void* state, curl_off_t offset, int /*fromStart*/) {
    static_cast<Transfer*>(state)->sent = static_cast<std::size_t>(offset);
    return CURL_SEEKFUNC_OK;
}

HttpAnswer exchange(const HttpRequest& request) {
    thread_local const std::unique_ptr<CURL, void (*)(CURL*)> kept(curl_easy_init(), curl_easy_cleanup);
    CURL* handle = kept.get();
    if (handle == nullptr) {
        return {0, "libcurl could not start"};
    }
    curl_easy_reset(handle);
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
    for (const std::string& header : request.headers) {
        headers.reset(curl_slist_append(headers.release(), header.c_str()));
    }
    Transfer transfer{handle, &request};
    const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(handle, option, value); };
    const auto setIfGiven = [&](CURLoption option, const std::string& text) {
        text.empty() ? void() : set(option, text.c_str());
    };
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_USERAGENT, "kiln");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, request.patience);
    set(CURLOPT_LOW_SPEED_TIME, request.patience);
    set(CURLOPT_LOW_SPEED_LIMIT, 1024L);
    set(CURLOPT_WRITEFUNCTION, receive);
    set(CURLOPT_WRITEDATA, &transfer);
    setIfGiven(CURLOPT_USERNAME, request.user);
    setIfGiven(CURLOPT_PASSWORD, request.password);
    setIfGiven(CURLOPT_AWS_SIGV4, request.signature);
    setIfGiven(CURLOPT_CAINFO, request.certificates);
    if (request.method == HttpRequest::Method::Head) {
        set(CURLOPT_NOBODY, 1L);
    } else if (request.method == HttpRequest::Method::Put) {
        set(CURLOPT_UPLOAD, 1L);
        set(CURLOPT_EXPECT_100_TIMEOUT_MS, 50L);
        set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
        set(CURLOPT_READFUNCTION, send);
        set(CURLOPT_READDATA, &transfer);
        set(CURLOPT_SEEKFUNCTION, seek);
        set(CURLOPT_SEEKDATA, &transfer);
    }
    HttpAnswer answer;
    if (const CURLcode code = curl_easy_perform(handle); code != CURLE_OK) {
        return {0, curl_easy_strerror(code), code == CURLE_OPERATION_TIMEDOUT};
    }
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
