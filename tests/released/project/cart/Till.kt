package cart

suspend fun ring(cart: Cart) { cart.run() }
