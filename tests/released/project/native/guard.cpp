namespace io {
struct Guard {
    Guard() {}
    ~Guard() {}
    Guard operator+(int) { return *this; }
};

void hold() {
    Guard guard;
    guard + 1;
}
}
