#include "input/json.h"

#include <cstring>
#include <simdjson.h>
#include <vector>

namespace ondemand = simdjson::ondemand;

struct JsonParser {
    ondemand::parser parser;
    std::vector<char> padded; // simdjson reads past the end of its text
};

namespace
{

// Where the members of one text go.
struct Visit {
    JsonMemberFunction *member;
    void *data;
    bool escapes;          // somewhere in the text. A string with none is used where it lies, and not copied
    std::string_view copy; // what simdjson reads
    const char *original;
};

// Hands on a value, where it lies in the original if it can.
void give(const Visit &visit, std::string_view key, std::string_view value)
{
    const size_t start = reinterpret_cast<uintptr_t>(value.data()) - reinterpret_cast<uintptr_t>(visit.copy.data());
    visit.member(visit.data, key.data(), key.size(), start < visit.copy.size() ? visit.original + start : value.data(),
                 value.size());
}

// Numbers stay text: a double would lose a time's nanoseconds.
bool text_of(const Visit &visit, ondemand::value &value, std::string_view &text)
{
    text = value.raw_json_token();
    if (text.empty())
        return false;
    if (text[0] == '"' && visit.escapes && text.find('\\') != std::string_view::npos)
        return !value.get_string().get(text);
    if (text[0] == '{' || text[0] == '[')
        return !simdjson::to_json_string(value).get(text);
    while (static_cast<unsigned char>(text.back()) <= ' ')
        text.remove_suffix(1);
    if (text[0] == '"') {
        text = std::string_view(text.data() + 1, text.size() - 2);
        return !value.get_raw_json_string().error();
    }
    ondemand::json_type type;
    if (value.type().get(type))
        return false;
    if (type == ondemand::json_type::null)
        text = "";
    return true;
}

bool key_of(const Visit &visit, ondemand::field &field, std::string_view &key)
{
    if (visit.escapes)
        return !field.unescaped_key().get(key);
    const char *start = field.key().raw();
    const char *end = field.value().raw_json_token().data();
    while (*--end != '"')
        ;
    key = std::string_view(start, end - start);
    return true;
}

// Flattened, so that simdjson's iterators stay in registers: copying them through memory stalls on every member.
[[gnu::flatten]] bool visit_object(const Visit &visit, ondemand::document &document)
{
    ondemand::object object;
    if (document.get_object().get(object))
        return false;
    for (auto result : object) {
        ondemand::field field;
        std::string_view key;
        std::string_view text;
        if (std::move(result).get(field) || !key_of(visit, field, key) || !text_of(visit, field.value(), text))
            return false;
        give(visit, key, text);
    }
    return true;
}

bool visit_array(const Visit &visit, ondemand::document &document)
{
    ondemand::array array;
    if (document.get_array().get(array))
        return false;
    for (auto result : array) {
        ondemand::value value;
        std::string_view text;
        // NOLINTNEXTLINE(performance-move-const-arg): get() is only for rvalues
        if (std::move(result).get(value) || !text_of(visit, value, text))
            return false;
        give(visit, "", text);
    }
    return true;
}

} // namespace

JsonParser *json_parser_new(void)
{
    return new JsonParser;
}

void json_parser_free(JsonParser *parser)
{
    delete parser;
}

bool json_members(JsonParser *parser, const char *text, size_t length, JsonMemberFunction *member, void *data)
{
    if (length < 2 || !((text[0] == '{' && text[length - 1] == '}') || (text[0] == '[' && text[length - 1] == ']')))
        return false;
    if (parser->padded.size() < length + simdjson::SIMDJSON_PADDING)
        parser->padded.resize(2 * length + simdjson::SIMDJSON_PADDING);
    std::memcpy(parser->padded.data(), text, length);
    parser->padded[length] = ' '; // a bracket left by an earlier text would close one that lacks its own
    ondemand::document document;
    if (parser->parser.iterate(parser->padded.data(), length, parser->padded.size()).get(document))
        return false;
    const Visit visit{member, data, std::memchr(text, '\\', length) != nullptr, {parser->padded.data(), length}, text};
    // A location is left only if something follows the value, such as a second one.
    return (text[0] == '{' ? visit_object : visit_array)(visit, document) &&
           document.current_location().error() == simdjson::OUT_OF_BOUNDS;
}

bool is_valid_utf8(const char *text, size_t length)
{
    return simdjson::validate_utf8(text, length);
}
