#include "forms.hpp"

namespace gantry::random {
namespace {

using Forms = std::vector<std::string_view>;

void add(Forms& forms, const Forms& more) { forms.insert(forms.end(), more.begin(), more.end()); }

Forms integer_forms() {
  return {"$=($t `& | ^` $t)",
          "$=($t ^ $k)",
          "$=($t `/ %` $=(($t & ($T)(63)) | ($T)(1)))",
          "$=($t `/ %` ($T)(`2 3 7 8 10 64 100`))",
          "$=($t >> $t)",
          "$=($t >> $d)",
          "`min max add_sat sub_sat hadd rhadd mul_hi rotate`($t, $t)",
          "`min max`($t, $k)",
          "`clz popcount`($t)",
          "`mad_sat bitselect`($t, $t, $t)",
          "clamp($t, ($T)($d), ($T)(`9 31 100`))",
          "convert_$T_sat($o)",
          "convert_$T_sat$r($f)",
          "convert_$T_sat$r(convert_$F$r($o))"};
}

Forms unsigned_forms() {
  return {"$=($^$t `+ - *` $t)",
          "$=($^$t `+ - *` $t)",
          "$=($^$t `+ - *` $k)",
          "$=($^$t << $t)",
          "$=($^$t << $d)",
          "$=(`~ -`$t)",
          "$=($t `/ %` max($t, ($T)(1)))",
          "convert_$T($o)",
          "as_$T($s)",
          "abs(`$s $u`)",
          "abs_diff($s, $s)",
          "abs_diff($u, $u)",
          "mad_hi($t, $t, $t)"};
}

// Operands are shifted down until no result can overflow.
Forms signed_forms() {
  return {"as_$T($u)",
          "as_$T($u)",
          "$=(($t >> 1) `+ -` ($t >> 1))",
          "$=(($t >> 1) `+ -` ($T)($d))",
          "$=(($t >> $h) * ($t >> $h))",
          "$=(-($t >> 1))",
          "$=(~$t)",
          "$=($t `/ %` (($T)(-2) - ($t & ($T)(63))))",
          "convert_$T($b)"};
}

Forms real_forms() {
  return {"(convert_$T($b) * ($E)0.125f)",
          "convert_$T$r($f)",
          "(-$t)",
          "`fabs floor ceil trunc rint round sign`($t)",
          "`fmin fmax min max step maxmag minmag`($t, $t)",
          "copysign($t, $t + ($E)0.0625f)",
          "clamp($t `+ -` $t, ($E)-256, ($E)256)",
          "clamp(fdim($t, $t), ($E)0, ($E)256)",
          "clamp(`floor rint trunc`($t * $t `+ -` $t) * ($E)0.125f, ($E)-256, ($E)256)",
          "clamp(`ceil round`(fma($t, $t, $t)) * ($E)0.125f, ($E)-256, ($E)256)"};
}

Forms scalar_forms(Type type) {
  Forms forms{"($c ? $t : $t)", "($T)($c)", "($v).$z"};
  if (type.is_promoted()) forms.front() = "$=($c ? $t : $t)";
  if (type == kUint) {
    add(forms, {"($T)$o", "(uint)get_`global local group`_id(`0 0 1 2`)",
                "(uint)get_`global_size local_size num_groups global_offset`(`0 1 2`)",
                "(uint)sizeof($A)"});
  }
  return forms;
}

Forms vector_forms(Type type) {
  Forms forms{"($T)($,)", "($T)($e)", "($v).$z", "($s ? $t : $t)"};
  if (type.width != 3) add(forms, {"shuffle($t, $u)", "shuffle2($t, $t, $u)"});
  if (type.width < 16 && type.width != 3) add(forms, {"($l).`lo hi even odd`"});
  if (type.kind == Kind::Unsigned) add(forms, {"($t `+ * ^` $e)"});
  if (type.kind == Kind::Signed) {
    add(forms, {"($t `< <= == != > >=` $t)", "($u `< >=` $u)", "($t `&& ||` $t)", "(!$t)",
                "convert_$T($f `< <= == !=` $f)"});
  }
  return forms;
}

// Forms that need a narrower type, or a real of the same size.
Forms sized_integer_forms(Type type) {
  Forms forms;
  if (type.bits > 8) {
    add(forms, {"upsample($n, $m)", "convert_$T($n)", "$=(convert_$T($n) `+ -` convert_$T($m))"});
  }
  if (type.bits == 32) {
    add(forms, {"mul24($t >> 20, $t >> 16)", "mad24($t >> 20, $t >> 16, $t >> 2)",
                "as_$T(convert_float$w$r($o))",
                "as_$T(convert_float$w($u | 1u) `* +` convert_float$w($u))"});
  }
  if (type.bits == 64) add(forms, {"as_$T(convert_double$w$r($o))"});
  if (type.bits >= 32 && type.kind == Kind::Signed) add(forms, {"convert_$T$r($f)"});
  return forms;
}

}  // namespace

std::vector<std::string_view> forms_of(Type type) {
  Forms forms = type.is_vector() ? vector_forms(type) : scalar_forms(type);
  add(forms, {"select($t, $t, `$s $u`)"});
  if (type.is_real()) {
    add(forms, real_forms());
  } else {
    add(forms, integer_forms());
    add(forms, sized_integer_forms(type));
    add(forms, type.kind == Kind::Signed ? signed_forms() : unsigned_forms());
  }
  return forms;
}

std::vector<std::string_view> condition_forms() {
  return {"($o `< <= > >= !=` $o)",
          "($o `< >` $i)",
          "($f `< <= > >= !=` $f)",
          "(($o & `1 2 3 4`) != 0)",
          "($x % 3 == 1)",
          "($x `< >=` `2 5 16 20 40`)",
          "($x `< >=` $x)",
          "($c `&& ||` $c)",
          "(!$c)",
          "`any all`($p)"};
}

}  // namespace gantry::random
