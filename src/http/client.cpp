#include "http/client.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <thread>

#include "common/error.h"
#include "common/platform/library_names.h"
#include "common/platform/shared_library.h"

namespace drumlin {
namespace {

constexpr std::size_t max_download_size = std::size_t{1} << 30;
constexpr int max_attempts = 4;
constexpr long timeout_seconds = 30;

/// Loaded on first use, so that commands that download nothing do not pay the startup cost.
struct Curl {
  SharedLibrary library{library_names::curl};
  DRUMLIN_IMPORT(library, curl_global_init);
  DRUMLIN_IMPORT(library, curl_easy_init);
  DRUMLIN_IMPORT(library, curl_easy_cleanup);
  DRUMLIN_IMPORT(library, curl_easy_setopt);
  DRUMLIN_IMPORT(library, curl_easy_perform);
  DRUMLIN_IMPORT(library, curl_easy_getinfo);
  DRUMLIN_IMPORT(library, curl_easy_strerror);

  Curl() { curl_global_init(CURL_GLOBAL_DEFAULT); }
};

struct HttpResponse {
  CURLcode code = CURLE_OK;
  long status = 0;
  std::string body;
  std::string error_message;

  bool is_retryable() const {
    return status >= 500 || status == 429 || code == CURLE_COULDNT_CONNECT ||
           code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING ||
           code == CURLE_OPERATION_TIMEDOUT;
  }
};

std::size_t append_response_body(char* bytes, std::size_t /*item_size*/, std::size_t count,
                                 void* target) {
  std::string& body = *static_cast<std::string*>(target);
  if (body.size() + count > max_download_size) {
    return CURL_WRITEFUNC_ERROR;
  }
  body.append(bytes, count);
  return count;
}

std::string encode_form_body(const HttpForm& form) {
  std::string body;
  for (const auto& [name, value] : form.fields) {
    body += fmt::format("{}{}=", body.empty() ? "" : "&", name);
    for (const char byte : value) {
      body += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return body;
}

/// Returns the CA bundle named by an environment variable, as dbt users set for a corporate CA, or
/// else the system's. libcurl's default path is that of the machine that built it.
const char* find_ca_bundle() {
  for (const char* variable : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const char* bundle = std::getenv(variable); bundle != nullptr && *bundle != '\0') {
      return bundle;
    }
  }
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code ignored_error; std::filesystem::exists(bundle, ignored_error)) {
      return bundle;
    }
  }
  return nullptr;
}

HttpResponse send_http_request(const std::string& url, const HttpForm* form = nullptr) {
  static const Curl curl;
  HttpResponse response;
  std::array<char, CURL_ERROR_SIZE> error_buffer{};
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl.curl_easy_init(),
                                                      curl.curl_easy_cleanup);
  const auto set_option = [&](CURLoption option, auto value) {
    (curl.curl_easy_setopt)(handle.get(), option, value);
  };
  set_option(CURLOPT_URL, url.c_str());
  set_option(CURLOPT_PROTOCOLS_STR, "http,https");
  set_option(CURLOPT_FOLLOWLOCATION, 1L);
  set_option(CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
  set_option(CURLOPT_USERAGENT, "drumlin");
  set_option(CURLOPT_ACCEPT_ENCODING, "");
  set_option(CURLOPT_FAILONERROR, 1L);
  set_option(CURLOPT_NOSIGNAL, 1L);
  set_option(CURLOPT_CONNECTTIMEOUT, timeout_seconds);
  set_option(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set_option(CURLOPT_LOW_SPEED_TIME, timeout_seconds);
  set_option(CURLOPT_ERRORBUFFER, error_buffer.data());
  set_option(CURLOPT_WRITEFUNCTION, append_response_body);
  set_option(CURLOPT_WRITEDATA, &response.body);
  if (form != nullptr) {
    set_option(CURLOPT_FOLLOWLOCATION, 0L);
    set_option(CURLOPT_USERNAME, form->user.c_str());
    set_option(CURLOPT_PASSWORD, form->password.c_str());
    set_option(CURLOPT_COPYPOSTFIELDS, encode_form_body(*form).c_str());
  }
  if (const char* ca_bundle = find_ca_bundle()) {
    set_option(CURLOPT_CAINFO, ca_bundle);
  }
  response.code = curl.curl_easy_perform(handle.get());
  (curl.curl_easy_getinfo)(handle.get(), CURLINFO_RESPONSE_CODE, &response.status);
  response.error_message = response.code == CURLE_WRITE_ERROR ? "it is larger than 1 GiB"
                           : error_buffer.front() != '\0' ? error_buffer.data()
                                                          : curl.curl_easy_strerror(response.code);
  return response;
}

}  // namespace

std::optional<std::string> download_url(const std::string& url) {
  HttpResponse response = send_http_request(url);
  for (int attempt = 1; attempt < max_attempts && response.is_retryable(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250) * attempt * attempt);
    response = send_http_request(url);
  }
  if (response.status == 404) {
    return std::nullopt;
  }
  if (response.code != CURLE_OK) {
    throw Error(fmt::format("cannot download {}: {}", url, response.error_message))
        .with_hint(response.code == CURLE_SSL_CACERT_BADFILE
                       ? "install the system's ca-certificates, or set SSL_CERT_FILE to a CA bundle"
                       : "");
  }
  return std::move(response.body);
}

std::string post_form(const std::string& url, const HttpForm& form) {
  HttpResponse response = send_http_request(url, &form);
  if (response.code != CURLE_OK) {
    throw Error(fmt::format("{} rejected the request: {}", url, response.error_message));
  }
  return std::move(response.body);
}

}  // namespace drumlin
