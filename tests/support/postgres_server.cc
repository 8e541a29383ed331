#include "tests/support/postgres_server.h"

#include <absl/strings/str_join.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <libpq-fe.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace weir {
namespace {

// Other releases give some numeric functions other scales.
constexpr const char* kPrograms = "/usr/lib/postgresql/15/bin/";
constexpr uid_t kNobody = 65534;
constexpr const char* kPort = "5432";  // It only names the socket.

std::string Program(const char* name) { return std::string(kPrograms) + name; }

}  // namespace

bool PostgresServer::IsInstalled() { return std::filesystem::exists(Program("postgres")); }

PostgresServer::PostgresServer() : connection_(nullptr, PQfinish) {
  std::string folder = std::filesystem::temp_directory_path() / "weir-postgres-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  folder_ = folder;
  try {
    Start();
  } catch (...) {
    Stop();
    throw;
  }
}

PostgresServer::~PostgresServer() { Stop(); }

void PostgresServer::Start() {
  if (geteuid() == 0 && chown(folder_.c_str(), kNobody, kNobody) != 0) Fail("chown failed");
  int status = 0;
  waitpid(Spawn({Program("initdb"), "--pgdata=data", "--username=weir", "--auth=trust",
                 "--encoding=UTF8", "--locale=C", "--lc-ctype=C.UTF-8", "--no-sync"}),
          &status, 0);
  if (status != 0) Fail("initdb failed");

  server_ = Spawn({Program("postgres"), "-D", "data", "-k", folder_, "-p", kPort,
                   "--listen_addresses=", "--fsync=off", "--jit=off", "--log_min_messages=fatal"});
  // The empty hostaddr keeps PGHOSTADDR from leading anywhere else.
  const std::string address = fmt::format(
      "host='{}' hostaddr='' port={} user=weir dbname=postgres client_encoding=UTF8 options=''",
      folder_.string(), kPort);
  while (PQping(address.c_str()) != PQPING_OK) {
    if (waitpid(server_, nullptr, WNOHANG) != 0) {
      server_ = 0;
      Fail("the server ended");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  connection_.reset(PQconnectdb(address.c_str()));
  Execute("SET timezone = 'UTC'; SET datestyle = 'ISO, MDY'; SET client_min_messages = 'error'");
}

void PostgresServer::Stop() {
  connection_.reset();
  if (server_ > 0) {
    kill(server_, SIGQUIT);
    waitpid(server_, nullptr, 0);
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

pid_t PostgresServer::Spawn(std::vector<std::string> command) const {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const pid_t child = fork();
  if (child < 0) Fail("fork failed");
  if (child > 0) return child;

  const bool unprivileged = geteuid() != 0 || (setgroups(0, nullptr) == 0 && setgid(kNobody) == 0 &&
                                               setuid(kNobody) == 0);
  if (unprivileged && chdir(folder_.c_str()) == 0) {
    const int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGQUIT);
    execv(arguments[0], arguments.data());
  }
  _exit(1);
}

void PostgresServer::Fail(const std::string& what) const {
  std::ostringstream log;
  log << std::ifstream(folder_ / "log").rdbuf();
  throw std::runtime_error(fmt::format("PostgreSQL: {}\n{}", what, log.str()));
}

PostgresAnswer PostgresServer::Ask(const std::string& sql) {
  const std::unique_ptr<PGresult, void (*)(PGresult*)> owned(PQexec(connection_.get(), sql.c_str()),
                                                             PQclear);
  if (PQstatus(connection_.get()) != CONNECTION_OK) Fail("lost the connection during: " + sql);
  const PGresult* result = owned.get();
  if (const char* sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE)) {
    return {sqlstate, PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY)};
  }
  PostgresAnswer answer;
  answer.rows.resize(PQntuples(result));
  for (int column = 0; column < PQnfields(result); ++column) {
    answer.type_oids.push_back(PQftype(result, column));
    for (int row = 0; row < PQntuples(result); ++row) {
      std::optional<std::string>& value = answer.rows[row].emplace_back();
      if (PQgetisnull(result, row, column) == 0) value = PQgetvalue(result, row, column);
    }
  }
  return answer;
}

std::vector<TextRow> PostgresServer::Execute(const std::string& sql) {
  PostgresAnswer answer = Ask(sql);
  if (!answer.ok()) throw std::runtime_error(fmt::format("{} in: {}", answer.message, sql));
  return std::move(answer.rows);
}

std::vector<std::string> SortedRows(PostgresServer& postgres, const std::string& sql) {
  std::vector<std::string> rows;
  for (const TextRow& row : postgres.Execute(sql)) {
    rows.push_back(absl::StrJoin(
        row, ",", [](std::string* out, const auto& value) { *out += value.value_or("NULL"); }));
  }
  std::ranges::sort(rows);
  return rows;
}

}  // namespace weir
