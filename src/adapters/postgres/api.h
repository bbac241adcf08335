#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>

#include "common/error.h"
#include "common/platform/library_names.h"
#include "common/platform/shared_library.h"

namespace drumlin {

struct LibPq {
  SharedLibrary library{library_names::postgres};
  DRUMLIN_IMPORT(library, PQconnectdbParams);
  DRUMLIN_IMPORT(library, PQfinish);
  DRUMLIN_IMPORT(library, PQstatus);
  DRUMLIN_IMPORT(library, PQerrorMessage);
  DRUMLIN_IMPORT(library, PQconnectionNeedsPassword);
  DRUMLIN_IMPORT(library, PQserverVersion);
  DRUMLIN_IMPORT(library, PQtransactionStatus);
  DRUMLIN_IMPORT(library, PQsetNoticeProcessor);
  DRUMLIN_IMPORT(library, PQconsumeInput);
  DRUMLIN_IMPORT(library, PQgetCancel);
  DRUMLIN_IMPORT(library, PQfreeCancel);
  DRUMLIN_IMPORT(library, PQcancel);
  DRUMLIN_IMPORT(library, PQexec);
  DRUMLIN_IMPORT(library, PQsendQuery);
  DRUMLIN_IMPORT(library, PQsetChunkedRowsMode);
  DRUMLIN_IMPORT(library, PQprepare);
  DRUMLIN_IMPORT(library, PQdescribePrepared);
  DRUMLIN_IMPORT(library, PQgetResult);
  DRUMLIN_IMPORT(library, PQputCopyData);
  DRUMLIN_IMPORT(library, PQputCopyEnd);
  DRUMLIN_IMPORT(library, PQgetCopyData);
  DRUMLIN_IMPORT(library, PQfreemem);
  DRUMLIN_IMPORT(library, PQclear);
  DRUMLIN_IMPORT(library, PQresultStatus);
  DRUMLIN_IMPORT(library, PQresultErrorField);
  DRUMLIN_IMPORT(library, PQcmdStatus);
  DRUMLIN_IMPORT(library, PQcmdTuples);
  DRUMLIN_IMPORT(library, PQnfields);
  DRUMLIN_IMPORT(library, PQfname);
  DRUMLIN_IMPORT(library, PQftype);
  DRUMLIN_IMPORT(library, PQfmod);
  DRUMLIN_IMPORT(library, PQntuples);
  DRUMLIN_IMPORT(library, PQgetisnull);
  DRUMLIN_IMPORT(library, PQgetvalue);
};

/// Loads libpq on first use.
inline const LibPq& get_libpq() {
  static const LibPq api;
  return api;
}

struct PqDeleter {
  void operator()(PGconn* connection) const { get_libpq().PQfinish(connection); }
  void operator()(PGresult* result) const { get_libpq().PQclear(result); }
  void operator()(PGcancel* request) const { get_libpq().PQfreeCancel(request); }
};

template <class Handle>
using PqHandle = std::unique_ptr<Handle, PqDeleter>;

/// A failure that the server reported, with its SQLSTATE.
struct ServerError : Error {
  using Error::Error;

  std::string sqlstate;
};

}  // namespace drumlin
