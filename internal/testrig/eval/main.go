// Command eval scores a model on shell tasks.
package main

func main() {}
