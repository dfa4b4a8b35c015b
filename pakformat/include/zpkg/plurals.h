/* Evaluates a catalogue's rule for plurals, which is a C expression of `n`. It is read afresh each time, so that
 * nothing is allocated. */

enum { ZPKG_MAX_RULE_DEPTH_ = 64 };

typedef struct zpkg_rule_ {
    const char *at;
    uint64_t n;
    int depth, is_broken;
} zpkg_rule_;

typedef enum zpkg_operator_ {
    ZPKG_OR_,
    ZPKG_AND_,
    ZPKG_EQUAL_,
    ZPKG_UNEQUAL_,
    ZPKG_AT_MOST_,
    ZPKG_AT_LEAST_,
    ZPKG_LESS_,
    ZPKG_MORE_,
    ZPKG_PLUS_,
    ZPKG_MINUS_,
    ZPKG_TIMES_,
    ZPKG_QUOTIENT_,
    ZPKG_REMAINDER_,
    ZPKG_OPERATOR_COUNT_
} zpkg_operator_;

static const struct {
    char token[3];
    int precedence;
} zpkg_operators_[ZPKG_OPERATOR_COUNT_] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 4}, {">=", 4}, {"<", 4},
                                           {">", 4},  {"+", 5},  {"-", 5},  {"*", 6},  {"/", 6},  {"%", 6}};

static inline uint64_t zpkg_apply_(int operation, uint64_t a, uint64_t b) {
    /* A division by zero can only be in a branch that is not taken, as the cook has tried the rule. */
    const uint64_t results[ZPKG_OPERATOR_COUNT_] = {a || b, a && b,        a == b,       a != b, a <= b,
                                                    a >= b, (a < b),       (a > b),      a + b,  a - b,
                                                    a * b,  b ? a / b : 0, b ? a % b : 0};
    return results[operation];
}

static inline int zpkg_rule_has_(zpkg_rule_ *rule, const char *token) {
    rule->at += strspn(rule->at, " \t");
    return !rule->is_broken && !strncmp(rule->at, token, strlen(token));
}

static inline int zpkg_rule_takes_(zpkg_rule_ *rule, const char *token) {
    if (!zpkg_rule_has_(rule, token)) return 0;
    rule->at += strlen(token);
    return 1;
}

static inline uint64_t zpkg_choice_(zpkg_rule_ *rule);

static inline uint64_t zpkg_operand_(zpkg_rule_ *rule) {
    uint64_t value = 0;
    size_t negations = 0;
    while (zpkg_rule_takes_(rule, "!")) negations++;
    if (zpkg_rule_takes_(rule, "(")) {
        value = zpkg_choice_(rule);
        if (!zpkg_rule_takes_(rule, ")")) rule->is_broken = 1;
    } else if (zpkg_rule_takes_(rule, "n")) {
        value = rule->n;
    } else {
        if (!zpkg_is_digit_(*rule->at)) rule->is_broken = 1;
        while (zpkg_is_digit_(*rule->at)) value = 10 * value + (uint64_t)(*rule->at++ - '0');
    }
    return negations ? (uint64_t)(!value == (negations % 2 == 1)) : value;
}

/* Operands joined by operators of at least this precedence. */
static inline uint64_t zpkg_operations_(zpkg_rule_ *rule, int least) {
    uint64_t value = zpkg_operand_(rule);
    for (;;) {
        int next = 0;
        while (next < ZPKG_OPERATOR_COUNT_ && !zpkg_rule_has_(rule, zpkg_operators_[next].token)) next++;
        if (next == ZPKG_OPERATOR_COUNT_ || zpkg_operators_[next].precedence < least) return value;
        rule->at += strlen(zpkg_operators_[next].token);
        value = zpkg_apply_(next, value, zpkg_operations_(rule, zpkg_operators_[next].precedence + 1));
    }
}

/* A whole expression, which may be `a ? b : c`. */
static inline uint64_t zpkg_choice_(zpkg_rule_ *rule) {
    if (++rule->depth > ZPKG_MAX_RULE_DEPTH_) rule->is_broken = 1;
    uint64_t value = zpkg_operations_(rule, 1);
    if (zpkg_rule_takes_(rule, "?")) {
        const uint64_t if_true = zpkg_choice_(rule);
        if (!zpkg_rule_takes_(rule, ":")) rule->is_broken = 1;
        const uint64_t if_false = zpkg_choice_(rule);
        value = value ? if_true : if_false;
    }
    rule->depth--;
    return value;
}

/* Fails with ZPKG_DAMAGED if the text is no rule. */
static inline zpkg_result zpkg_plural_form_(const char *text, uint64_t n, uint64_t *form) {
    zpkg_rule_ rule = {text, n, 0, 0};
    *form = zpkg_choice_(&rule);
    ZPKG_REQUIRE_(zpkg_rule_has_(&rule, ";") || zpkg_rule_has_(&rule, "\n") || (!rule.is_broken && !*rule.at));
    return ZPKG_OK;
}
