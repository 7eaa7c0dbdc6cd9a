int large_limit(void);
#define LIMIT() large_limit()
