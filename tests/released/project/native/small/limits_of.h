int small_limit(void);
#define LIMIT() small_limit()
