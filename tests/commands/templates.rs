//! What the commands say about code that only markup uses.

use crate::checkout::{Checkout, names};

const MODELS: &str = "class Book:\n    def shelf_mark(self): ...\n    def leftover(self): ...\n";
const CART: &str = "@Component({ templateUrl: './cart.html' })\nclass Cart { pay() {} stale() {} }";

fn shop() -> Checkout {
    Checkout::new(&[
        ("models.py", MODELS),
        ("templates/book.html", "<h1>leftover</h1>\n{{ book.shelf_mark }}"),
        ("templates/about.html", "{{ site.name }}"),
        ("cart.ts", CART),
        ("cart.html", "<a (click)=\"pay()\">stale</a>"),
        ("unclaimed.html", "<a (click)=\"stale()\"></a>"),
        ("index.html", "<!DOCTYPE html><p>{{ stale() }}</p>"),
    ])
}

#[test]
fn what_only_a_template_uses_is_not_unused() {
    assert_eq!(
        names(&shop().json("unused --no-exports")["functions"]),
        ["cart.Cart.stale", "models.Book.leftover"]
    );
}

#[test]
fn a_server_template_is_a_possible_caller() {
    assert!(shop().answer("callers shelf_mark --possible").contains("templates/book.html:2"));
}

#[test]
fn markup_that_is_no_template_is_no_file_of_the_graph() {
    assert_eq!(shop().json("stats")["files"], 4);
}

#[test]
fn a_template_in_another_language_is_named() {
    let pug = "<template lang=\"pug\">a(@click='go')</template>\n<script>function go() {}</script>";
    let stats = Checkout::new(&[("A.vue", pug)]).answer("stats");
    assert!(stats.contains("its template is written in pug"), "{stats}");
}
