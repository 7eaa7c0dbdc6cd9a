def deploy; end
