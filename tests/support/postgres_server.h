// A private PostgreSQL server, to check answers against: UTF-8, text in code point order, UTC.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct pg_conn;

namespace weir {

// Each value as its type's text, or NULL.
using TextRow = std::vector<std::optional<std::string>>;

struct PostgresAnswer {
  bool ok() const { return sqlstate.empty(); }

  std::string sqlstate;
  std::string message;
  std::vector<unsigned> type_oids;
  std::vector<TextRow> rows;
};

// Lives in a temporary folder, listens only on a Unix socket there, and dies with this object or
// this thread. Runs as "nobody" if the tests run as root.
class PostgresServer {
 public:
  static constexpr const char* kNotInstalled =
      "PostgreSQL 15 is not installed under /usr/lib/postgresql";
  static bool IsInstalled();

  // Throws if it does not start.
  PostgresServer();
  ~PostgresServer();
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;

  // An error in the SQL is part of the answer. Losing the server throws.
  PostgresAnswer Ask(const std::string& sql);
  // Throws on any error.
  std::vector<TextRow> Execute(const std::string& sql);

 private:
  void Start();
  void Stop();
  pid_t Spawn(std::vector<std::string> command) const;
  [[noreturn]] void Fail(const std::string& what) const;

  std::filesystem::path folder_;
  pid_t server_ = 0;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

// Each as a line of values with commas between.
std::vector<std::string> SortedRows(PostgresServer& postgres, const std::string& sql);

}  // namespace weir
