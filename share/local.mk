dist_man_MANS = docs/man/hpcprof.1 docs/man/hpcreport.1
dist_doc_DATA = README.md CHANGELOG.md
EXTRA_DIST += docs share/completion.bash share/modulefile.in

moduledir = $(datadir)/modulefiles/hpcprof
completiondir = $(datadir)/bash-completion/completions
from_module = `$(relative_path) '$(moduledir)' '$(1)'`

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(moduledir)' '$(DESTDIR)$(completiondir)'
	sed -e 's|[@]PACKAGE_VERSION@|$(PACKAGE_VERSION)|' -e "s|[@]TO_BIN@|$(call from_module,$(bindir))|" \
	    -e "s|[@]TO_MAN@|$(call from_module,$(mandir))|" \
	    -e "s|[@]TO_PKGCONFIG@|$(call from_module,$(pkgconfigdir))|" \
	    $(srcdir)/share/modulefile.in > '$(DESTDIR)$(moduledir)/$(PACKAGE_VERSION)'
	for name in $(installed_commands); do \
	    $(INSTALL_DATA) $(srcdir)/share/completion.bash '$(DESTDIR)$(completiondir)'/$$name || exit; done

uninstall-local:
	rm -f '$(DESTDIR)$(moduledir)/$(PACKAGE_VERSION)'
	for name in $(installed_commands); do rm -f '$(DESTDIR)$(completiondir)'/$$name; done

installed_commands = `printf '%s\n' hpcprof hpcreport | sed '$(transform)'`
