#include "queries/parse/postgres.h"

#include <fmt/core.h>
#include <pg_query.h>
#include <simdjson.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "core/limits.h"
#include "core/types/unicode.h"
#include "queries/parse/nesting.h"
#include "queries/parse/omissions.h"

namespace weir {
namespace {

constexpr size_t kUsualNodesPerToken = 8;

// The text that PostgreSQL is given: the tokens with a space after each, so that it cannot divide
// them otherwise than we did.
class Source {
 public:
  // The word at `quoted`, if any, is put in double quotes.
  Source(std::string_view prefix, const Tokens& tokens, TokenIndex quoted = Node::kNoToken)
      : text_(prefix) {
    const std::vector<Insertion> insertions = FindOmissions(tokens);
    auto insertion = insertions.begin();
    starts_.reserve(tokens.size() + 1);
    for (TokenIndex i = 0; i < tokens.size(); ++i) {
      starts_.push_back(text_.size());
      if (i == quoted) {
        text_ += fmt::format("\"{}\"", tokens.text(i));
      } else {
        text_ += tokens.text(i);
      }
      if (insertion != insertions.end() && insertion->after == i) text_ += (insertion++)->text;
      text_ += ' ';
    }
    starts_.push_back(text_.size());
  }

  const std::string& text() const { return text_; }

  TokenIndex TokenAtByte(int64_t offset) const {
    if (offset < starts_.front()) return Node::kNoToken;
    return std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
  }

  // Errors count characters, from 1.
  TokenIndex TokenAtCharacter(int position) const {
    const TokenIndex token = TokenAtByte(std::ssize(FirstCharacters(text_, position - 1)));
    return token == Node::kNoToken ? 0 : token;
  }

 private:
  std::string text_;
  std::vector<uint32_t> starts_;
};

class Parsed {
 public:
  explicit Parsed(const std::string& text) : result_(pg_query_parse(text.c_str())) {}
  Parsed(const Parsed&) = delete;
  Parsed& operator=(const Parsed&) = delete;
  ~Parsed() { pg_query_free_parse_result(result_); }

  const PgQueryError* error() const { return result_.error; }
  std::string_view json() const { return result_.parse_tree; }

 private:
  PgQueryParseResult result_;
};

bool IsReserved(const Tokens& tokens, TokenIndex index) {
  return tokens.kind(index) == Token::Kind::kWord &&
         Parsed(fmt::format("TABLE {}", tokens.text(index))).error() != nullptr;
}

// Whether the word at `suspect` was meant as a name: in quotes, it gets the parser past `failed`.
bool NeedsQuotes(std::string_view prefix, const Tokens& tokens, TokenIndex suspect,
                 TokenIndex failed) {
  if (!IsReserved(tokens, suspect)) return false;
  // In "SELECT a, FROM s" and "WHERE a AND", the fault is that something is missing.
  if (tokens.IsAny(suspect, {"select", "from", "where", "and", "or", "not", "as", "in", "union"}) &&
      tokens.kind(suspect + 1) != Token::Kind::kOperator &&
      !tokens.IsAny(suspect + 1, {",", "from"}) && prefix.empty()) {
    return false;
  }
  const Source source(prefix, tokens, suspect);
  const Parsed parsed(source.text());
  return parsed.error() == nullptr ||
         source.TokenAtCharacter(parsed.error()->cursorpos) > std::max(failed, suspect + 1);
}

// For clauses that people bring from other dialects. Empty if the parser stopped at none.
std::string_view AdviseOnDialect(const Tokens& tokens, TokenIndex failed) {
  if (tokens.Is(failed, "qualify") || tokens.Is(failed - 1, "qualify")) {
    return "in place of QUALIFY, compute the rank in a subquery and test it in the outer WHERE";
  }
  if (tokens.Is(failed - 1, "all") && tokens.Is(failed - 2, "by")) {
    return "list the keys, by name or by position";
  }
  if (tokens.Is(failed, "table") && (tokens.Is(failed + 1, "(") || tokens.Is(failed - 1, "("))) {
    return "a window takes plain names, as in FROM tumble(stream, ts, interval '1 minute')";
  }
  return {};
}

Error Diagnose(std::string_view prefix, const Tokens& tokens, TokenIndex failed,
               std::string_view message) {
  if (!message.starts_with("syntax error")) {
    return Error(sqlstate::kSyntax, std::string(message.substr(0, message.find(" at or near"))))
        .At(tokens.place(failed));
  }
  Error error = tokens.SyntaxError(failed);
  if (const std::string_view advice = AdviseOnDialect(tokens, failed); !advice.empty()) {
    return error.Hint(std::string(advice));
  }
  for (const TokenIndex suspect : {failed - 1, failed}) {
    if (NeedsQuotes(prefix, tokens, suspect, failed)) {
      return error.Hint(fmt::format("{} is a reserved word; as a name, write \"{}\"",
                                    tokens.text(suspect), tokens.Unquote(suspect)));
    }
  }
  if (tokens.Is(failed, "`") || tokens.Is(failed - 1, "`")) {
    return error.Hint("names are quoted with double quotes");
  }
  return error;
}

// Only `document` outlives the call: the JSON is many times as long as the statement.
simdjson::dom::element ParseInto(simdjson::dom::document& document, std::string_view prefix,
                                 const Tokens& tokens, const Source& source) {
  const Parsed parsed(source.text());
  if (const PgQueryError* error = parsed.error()) {
    throw Diagnose(prefix, tokens, source.TokenAtCharacter(error->cursorpos), error->message);
  }
  // Each level of the JSON takes two bytes at least.
  const std::string_view json = parsed.json();
  simdjson::dom::parser parser;
  if (parser.allocate(json.size(), json.size() / 2) != simdjson::SUCCESS) throw std::bad_alloc();
  return parser.parse_into_document(document, json.data(), json.size());
}

void Flatten(std::string_view key, simdjson::dom::element value, const Source& source,
             std::vector<Node>& nodes) {
  using Type = simdjson::dom::element_type;
  const size_t self = nodes.size();
  nodes.emplace_back().key = key;
  switch (value.type()) {
    case Type::OBJECT:
      for (const auto [name, field] : simdjson::dom::object(value)) {
        if (name == "location") {
          nodes[self].token = source.TokenAtByte(field.get_int64());
        } else {
          Flatten(name, field, source, nodes);
        }
      }
      break;
    case Type::ARRAY:
      for (const auto item : simdjson::dom::array(value)) Flatten({}, item, source, nodes);
      break;
    case Type::STRING:
      nodes[self].text = value.get_string();
      break;
    case Type::BOOL:
      nodes[self].number = value.get_bool() ? 1 : 0;
      break;
    case Type::INT64:
      nodes[self].number = static_cast<int32_t>(value.get_int64().value());
      break;
    default:
      break;
  }
  nodes[self].size = nodes.size() - self;
}

const Node* Child(const Node& parent, std::string_view key) {
  for (auto child = parent.begin(); child != parent.end(); ++child) {
    if (child.node->key == key) return child.node;
  }
  return nullptr;
}

}  // namespace

const Node* Node::Find(std::string_view field) const {
  const Node* child = Child(*this, field);
  if (child != nullptr) child->read = true;
  return child;
}

const Node& Node::Get(std::string_view field) const {
  const Node* child = Find(field);
  if (child == nullptr) throw std::logic_error(fmt::format("{} has no field {}", key, field));
  return *child;
}

std::string_view Node::Text(std::string_view field) const {
  const Node* child = Find(field);
  return child == nullptr ? std::string_view() : child->text;
}

bool Node::Accept(std::string_view field, std::string_view value) const {
  const Node* child = Child(*this, field);
  if (child == nullptr || child->text != value) return false;
  child->read = true;
  return true;
}

void Node::Ignore() const {
  for (const Node& node : subtree()) node.read = true;
}

size_t Node::CountChildren() const {
  size_t count = 0;
  for (auto child = begin(); child != end(); ++child) ++count;
  return count;
}

TokenIndex Node::FirstToken() const {
  for (const Node& node : subtree()) {
    if (node.token != kNoToken) return node.token;
  }
  return kNoToken;
}

ParseTree::ParseTree(std::string_view prefix, const Tokens& tokens) {
  if (tokens.size() > kMaxStatementTokens)
    throw TooManyTokens().At(tokens.place(kMaxStatementTokens));
  CheckNesting(tokens);
  const Source source(prefix, tokens);
  auto document = std::make_shared<simdjson::dom::document>();
  const auto [type, contents] =
      *simdjson::dom::object(
           ParseInto(*document, prefix, tokens, source).at_pointer("/stmts/0/stmt"))
           .begin();
  nodes_.reserve(tokens.size() * kUsualNodesPerToken);
  Flatten(type, contents, source, nodes_);
  nodes_.front().read = true;
  strings_ = std::move(document);
}

}  // namespace weir
