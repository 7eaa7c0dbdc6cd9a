package cart;

public class Cart implements Runnable {
    private Cart next;

    public Cart() {}

    void put(int count) {}

    void put(String name) { put(name.length()); }

    @Override
    public void run() {
        put("tea");
        next.put(1);
        this.put(2);
        put(Missing.value());
        new Cart();
    }
}
