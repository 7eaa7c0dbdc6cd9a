; Earlier patterns win.
[(line_comment) (multiline_comment) (shebang_line)] @comment
[(string_literal) (character_literal)] @string
(character_escape_seq) @escape
[(interpolated_expression) (interpolated_identifier)] @embedded
[(integer_literal) (hex_literal) (bin_literal) (long_literal) (unsigned_literal) (real_literal)] @number
[(boolean_literal) (null_literal)] @constant

(function_declaration (simple_identifier) @function)
(call_expression . (simple_identifier) @function)
(call_expression . (navigation_expression (navigation_suffix (simple_identifier) @function)))

(type_identifier) @type

[
  (class_modifier) (function_modifier) (inheritance_modifier) (member_modifier)
  (parameter_modifier) (platform_modifier) (property_modifier) (reification_modifier)
  (variance_modifier) (visibility_modifier)
  "as" "as?" "break" "by" "class" "continue" "do" "else" "for" "fun" "if" "import" "in" "interface"
  "is" "object" "package" "return" "return@" "super" "this" "this@" "throw" "try" "typealias" "val"
  "var" "when" "while"
] @keyword

; These are keywords only in their place, and names elsewhere.
(anonymous_initializer "init" @keyword)
(catch_block "catch" @keyword)
(class_declaration "enum" @keyword)
(companion_object "companion" @keyword)
(context_parameters "context" @keyword)
(finally_block "finally" @keyword)
(secondary_constructor "constructor" @keyword)
(type_constraints "where" @keyword)
