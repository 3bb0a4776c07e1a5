// The CPU kernel of UnicodeScript, which gives the script of each code point as its UScriptCode in
// ICU, for Unicode 16.
#include <unictype.h>

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"

namespace graphrun {
namespace {

constexpr int32 kInvalidScript = -1;
constexpr int32 kUnknownScript = 103;

struct NamedScript {
  char name[23];  // Not a pointer, which each start would have to relocate.
  uint8 code;
};

// clang-format off
constexpr NamedScript kScriptCodes[] = {
    {"Common", 0}, {"Inherited", 1}, {"Arabic", 2}, {"Armenian", 3}, {"Bengali", 4},
    {"Bopomofo", 5}, {"Cherokee", 6}, {"Coptic", 7}, {"Cyrillic", 8}, {"Deseret", 9},
    {"Devanagari", 10}, {"Ethiopic", 11}, {"Georgian", 12}, {"Gothic", 13}, {"Greek", 14},
    {"Gujarati", 15}, {"Gurmukhi", 16}, {"Han", 17}, {"Hangul", 18}, {"Hebrew", 19},
    {"Hiragana", 20}, {"Kannada", 21}, {"Katakana", 22}, {"Khmer", 23}, {"Lao", 24},
    {"Latin", 25}, {"Malayalam", 26}, {"Mongolian", 27}, {"Myanmar", 28}, {"Ogham", 29},
    {"Old_Italic", 30}, {"Oriya", 31}, {"Runic", 32}, {"Sinhala", 33}, {"Syriac", 34},
    {"Tamil", 35}, {"Telugu", 36}, {"Thaana", 37}, {"Thai", 38}, {"Tibetan", 39},
    {"Canadian_Aboriginal", 40}, {"Yi", 41}, {"Tagalog", 42}, {"Hanunoo", 43}, {"Buhid", 44},
    {"Tagbanwa", 45}, {"Braille", 46}, {"Cypriot", 47}, {"Limbu", 48}, {"Linear_B", 49},
    {"Osmanya", 50}, {"Shavian", 51}, {"Tai_Le", 52}, {"Ugaritic", 53}, {"Buginese", 55},
    {"Glagolitic", 56}, {"Kharoshthi", 57}, {"Syloti_Nagri", 58}, {"New_Tai_Lue", 59},
    {"Tifinagh", 60}, {"Old_Persian", 61}, {"Balinese", 62}, {"Batak", 63}, {"Brahmi", 65},
    {"Cham", 66}, {"Egyptian_Hieroglyphs", 71}, {"Pahawh_Hmong", 75}, {"Old_Hungarian", 76},
    {"Javanese", 78}, {"Kayah_Li", 79}, {"Lepcha", 82}, {"Linear_A", 83}, {"Mandaic", 84},
    {"Meroitic_Hieroglyphs", 86}, {"Nko", 87}, {"Old_Turkic", 88}, {"Old_Permic", 89},
    {"Phags_Pa", 90}, {"Phoenician", 91}, {"Miao", 92}, {"Vai", 99}, {"Cuneiform", 101},
    {"Carian", 104}, {"Tai_Tham", 106}, {"Lycian", 107}, {"Lydian", 108}, {"Ol_Chiki", 109},
    {"Rejang", 110}, {"Saurashtra", 111}, {"SignWriting", 112}, {"Sundanese", 113},
    {"Meetei_Mayek", 115}, {"Imperial_Aramaic", 116}, {"Avestan", 117}, {"Chakma", 118},
    {"Kaithi", 120}, {"Manichaean", 121}, {"Inscriptional_Pahlavi", 122},
    {"Psalter_Pahlavi", 123}, {"Inscriptional_Parthian", 125}, {"Samaritan", 126},
    {"Tai_Viet", 127}, {"Bamum", 130}, {"Lisu", 131}, {"Old_South_Arabian", 133},
    {"Bassa_Vah", 134}, {"Duployan", 135}, {"Elbasan", 136}, {"Grantha", 137},
    {"Mende_Kikakui", 140}, {"Meroitic_Cursive", 141}, {"Old_North_Arabian", 142},
    {"Nabataean", 143}, {"Palmyrene", 144}, {"Khudawadi", 145}, {"Warang_Citi", 146},
    {"Mro", 149}, {"Nushu", 150}, {"Sharada", 151}, {"Sora_Sompeng", 152}, {"Takri", 153},
    {"Tangut", 154}, {"Anatolian_Hieroglyphs", 156}, {"Khojki", 157}, {"Tirhuta", 158},
    {"Caucasian_Albanian", 159}, {"Mahajani", 160}, {"Ahom", 161}, {"Hatran", 162}, {"Modi", 163},
    {"Multani", 164}, {"Pau_Cin_Hau", 165}, {"Siddham", 166}, {"Adlam", 167}, {"Bhaiksuki", 168},
    {"Marchen", 169}, {"Newa", 170}, {"Osage", 171}, {"Masaram_Gondi", 175}, {"Soyombo", 176},
    {"Zanabazar_Square", 177}, {"Dogra", 178}, {"Gunjala_Gondi", 179}, {"Makasar", 180},
    {"Medefaidrin", 181}, {"Hanifi_Rohingya", 182}, {"Sogdian", 183}, {"Old_Sogdian", 184},
    {"Elymaic", 185}, {"Nyiakeng_Puachue_Hmong", 186}, {"Nandinagari", 187}, {"Wancho", 188},
    {"Chorasmian", 189}, {"Dives_Akuru", 190}, {"Khitan_Small_Script", 191}, {"Yezidi", 192},
    {"Cypro_Minoan", 193}, {"Old_Uyghur", 194}, {"Tangsa", 195}, {"Toto", 196}, {"Vithkuqi", 197}};

struct ScriptRange {
  int32 first;
  int32 last;
  int32 code;
};

// What Unicode has added since version 14, which is that of libunistring 1.0.
constexpr ScriptRange kRecentCharacters[] = {
    {0x897, 0x897, 2}, {0xCF3, 0xCF3, 21}, {0xECE, 0xECE, 24}, {0x1B4E, 0x1B4F, 62},
    {0x1B7F, 0x1B7F, 62}, {0x1C89, 0x1C8A, 8}, {0x2427, 0x2429, 0}, {0x2FFC, 0x2FFF, 0},
    {0x31E4, 0x31E5, 0}, {0x31EF, 0x31EF, 0}, {0xA7CB, 0xA7CD, 25}, {0xA7DA, 0xA7DC, 25},
    {0x105C0, 0x105F3, 206}, {0x10D40, 0x10D65, 201}, {0x10D69, 0x10D85, 201},
    {0x10D8E, 0x10D8F, 201}, {0x10EC2, 0x10EC4, 2}, {0x10EFC, 0x10EFF, 2},
    {0x1123F, 0x11241, 157}, {0x11380, 0x11389, 207}, {0x1138B, 0x1138B, 207},
    {0x1138E, 0x1138E, 207}, {0x11390, 0x113B5, 207}, {0x113B7, 0x113C0, 207},
    {0x113C2, 0x113C2, 207}, {0x113C5, 0x113C5, 207}, {0x113C7, 0x113CA, 207},
    {0x113CC, 0x113D5, 207}, {0x113D7, 0x113D8, 207}, {0x113E1, 0x113E2, 207},
    {0x116D0, 0x116E3, 28}, {0x11B00, 0x11B09, 10}, {0x11BC0, 0x11BE1, 205},
    {0x11BF0, 0x11BF9, 205}, {0x11F00, 0x11F10, 198}, {0x11F12, 0x11F3A, 198},
    {0x11F3E, 0x11F5A, 198}, {0x1342F, 0x1342F, 71}, {0x13439, 0x13455, 71},
    {0x13460, 0x143FA, 71}, {0x16100, 0x16139, 202}, {0x16D40, 0x16D79, 203},
    {0x18CFF, 0x18CFF, 191}, {0x1B132, 0x1B132, 20}, {0x1B155, 0x1B155, 22},
    {0x1CC00, 0x1CCF9, 0}, {0x1CD00, 0x1CEB3, 0}, {0x1D2C0, 0x1D2D3, 0}, {0x1DF25, 0x1DF2A, 25},
    {0x1E030, 0x1E06D, 8}, {0x1E08F, 0x1E08F, 8}, {0x1E4D0, 0x1E4F9, 199},
    {0x1E5D0, 0x1E5FA, 204}, {0x1E5FF, 0x1E5FF, 204}, {0x1F6DC, 0x1F6DC, 0},
    {0x1F774, 0x1F776, 0}, {0x1F77B, 0x1F77F, 0}, {0x1F7D9, 0x1F7D9, 0}, {0x1F8B2, 0x1F8BB, 0},
    {0x1F8C0, 0x1F8C1, 0}, {0x1FA75, 0x1FA77, 0}, {0x1FA87, 0x1FA89, 0}, {0x1FA8F, 0x1FA8F, 0},
    {0x1FAAD, 0x1FAAF, 0}, {0x1FABB, 0x1FABF, 0}, {0x1FAC6, 0x1FAC6, 0}, {0x1FACE, 0x1FACF, 0},
    {0x1FADA, 0x1FADC, 0}, {0x1FADF, 0x1FADF, 0}, {0x1FAE8, 0x1FAE9, 0}, {0x1FAF7, 0x1FAF8, 0},
    {0x1FBCB, 0x1FBEF, 0}, {0x2B739, 0x2B739, 17}, {0x2EBF0, 0x2EE5D, 17}, {0x31350, 0x323AF, 17}};
// clang-format on

const absl::flat_hash_map<const uc_script_t*, int32>& CodesOfScripts() {
  static const auto* const codes = [] {
    auto* const map = new absl::flat_hash_map<const uc_script_t*, int32>;
    for (const auto& [name, code] : kScriptCodes) {
      if (const uc_script_t* script = uc_script_byname(name)) map->emplace(script, code);
    }
    return map;
  }();
  return *codes;
}

int32 ScriptCodeOf(int32 code_point) {
  if (code_point < 0 || code_point > 0x10FFFF) return kInvalidScript;
  const auto known = CodesOfScripts().find(uc_script(code_point));
  if (known != CodesOfScripts().end()) return known->second;
  const ScriptRange* const range =
      std::ranges::lower_bound(kRecentCharacters, code_point, {}, &ScriptRange::last);
  const bool is_recent = range != std::end(kRecentCharacters) && range->first <= code_point;
  return is_recent ? range->code : kUnknownScript;
}

Status UnicodeScript(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, input.shape()));
  std::ranges::transform(input.values<int32>(), output->data<int32>(), ScriptCodeOf);
  return OkStatus();
}

REGISTER_CPU_FUNCTION(UnicodeScript, "UnicodeScript");

}  // namespace
}  // namespace graphrun
