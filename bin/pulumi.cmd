@node "%~dp0pulumi" %*
