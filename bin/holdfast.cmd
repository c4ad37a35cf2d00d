@node "%~dp0holdfast" %*
