// Package interpreter decides what a line is, and runs commands in a real shell.
//
// A [Shell] is one persistent bash or zsh: folders, variables, aliases and jobs
// last from one [Shell.Run] to the next. With [Options.Interactive] it is the
// user's own shell on a terminal, rc file included. Without, it runs over pipes
// and passes exact bytes. A shell that dies is started again in its last folder.
//
// Nothing here rates or confirms a command. What is given to Run runs.
package interpreter
